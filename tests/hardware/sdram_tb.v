// Plays the bursts in bursts.hex, each in its cycle, and checks their data and their last cycle.
// A burst with a cut restarts the memory after that many cycles.
module sdram_tb;
  parameter COUNT = 1;

  reg [111:0] bursts[0:COUNT-1];
  initial $readmemh("bursts.hex", bursts);

  reg clk = 1'b0;
  always #1 clk = !clk;

  integer next = 0;
  reg [31:0] cycle = 0;
  reg [7:0] moved = 0;
  reg [9:0] held = 1;
  reg rst = 1'b1;

  wire [31:0] start, last;
  wire [3:0] write;
  wire [27:0] address;
  wire [7:0] length, cut;
  assign {start, last, write, address, length, cut} = bursts[next];

  wire ready, ack;
  wire restart = !ready || held != 0;
  wire valid = !restart && cycle >= start;
  wire [15:0] read;

  // The bursts keep to the ends of a few rows, which these bits tell apart.
  wire [27:0] at = address + {20'd0, moved};
  wire [12:0] key = {at[23:22], at[11:8], at[6:0]};
  reg [31:0] era = 1;
  reg [47:0] known[0:8191];
  reg [15:0] written = 16'd1;
  integer n, compared = 0;
  initial for (n = 0; n < 8192; n = n + 1) known[n] = 48'd0;

  redgen_memory_model memory (
      .clk_i        (clk),
      .rst_i        (rst),
      .restart_i    (restart),
      .ready_o      (ready),
      .mem_valid_i  (valid),
      .mem_write_i  (write[0]),
      .mem_address_i(address),
      .mem_length_i (length[4:0]),
      .mem_data_i   (written),
      .mem_ack_o    (ack),
      .mem_data_o   (read)
  );

  always @(posedge clk) begin
    rst   <= 1'b0;
    cycle <= restart ? 0 : cycle + 1;
    if (held != 0) held <= held - 1'b1;
    // What a restart leaves in the memory is not defined.
    era <= era + {31'd0, restart};
    if (!restart) begin
      if (ack !== 1'b0 && !valid) $fatal(1, "an acknowledgement without a burst");
      if (cycle > last) $fatal(1, "burst %0d is late", next);
      if (ack) begin
        moved <= moved + 1'b1;
        if (write[0]) begin
          known[key] <= {era, written};
          written <= written * 16'd25173 + 16'd13849;
        end else if (known[key][47:16] == era) begin
          if (read !== known[key][15:0]) $fatal(1, "burst %0d reads a wrong word", next);
          compared <= compared + 1;
        end
      end
      if (ack && moved + 1'b1 == length || cut != 0 && cycle == start + {24'd0, cut} - 1) begin
        if (cut == 0 && cycle != last) $fatal(1, "burst %0d is early", next);
        if (cut != 0) held <= written[4] ? 10'd1 : written[15:6] | 10'd1;
        moved <= 0;
        next  <= next + 1;
        if (next == COUNT - 1) begin
          $display("PASS %0d", compared);
          $finish;
        end
      end
    end
  end
endmodule
