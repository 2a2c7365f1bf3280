// Written by redgen. It is yours to use, change and share, on any terms.

// Runs the program and holds the core to the reference simulator: each access to a device, in its
// very cycle, and the state at the end. Prints the console, and then PASS, or fails.
module redgen_tb;
  localparam INT = 32;
  localparam [63:0] CYCLES = 64'd34187;
  localparam DONE = 1'b1;  // whether the program has ended by then
  localparam FAULT = 1'b0;
  localparam [993:0] TRACE = 994'h000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001;

  reg [64+2*INT:0] accesses[0:5];
  initial $readmemh("redgen_accesses.hex", accesses);

  reg clk = 1'b0;
  initial forever #1 clk = !clk;

  // One cycle of reset, and then one of start.
  reg [1:0] opening = 2'b10;
  always @(posedge clk) opening <= opening >> 1;

  reg [63:0] cycle = 64'd0;
  integer next = 0;
  wire [63:0] due;
  wire write;
  wire [INT-1:0] address, value;
  assign {due, write, address, value} = accesses[next];

  wire busy, done, fault, cyc, stb, we;
  wire [INT-1:0] adr, dat, unused_result;
  wire [2:0] fault_kind, unused_unit;
  wire [10:0] fault_template;

  redgen_component dut (
      .clk_i           (clk),
      .rst_i           (opening[1]),
      .start_i         (opening[0]),
      .busy_o          (busy),
      .done_o          (done),
      .result_o        (unused_result),
      .fault_o         (fault),
      .fault_kind_o    (fault_kind),
      .fault_template_o(fault_template),
      .fault_unit_o    (unused_unit),
      .code_write_i    (1'b0),
      .code_address_i  (11'd0),
      .code_data_i     (302'd0),
      .wb_cyc_o        (cyc),
      .wb_stb_o        (stb),
      .wb_we_o         (we),
      .wb_adr_o        (adr),
      .wb_dat_o        (dat),
      .wb_dat_i        (value),
      .wb_ack_i        (stb)
  );

  task fail(input [8*40-1:0] why);
    $fatal(1, "FAIL in cycle %0d: %0s", cycle, why);
  endtask

  integer idle = 0;

  always @(posedge clk) begin
    if (opening != 2'b00 || busy === 1'b0 && done === 1'b0) begin
      idle <= idle + 1;
      if (idle == 8) fail("the core is not running");
    end else if (cycle == CYCLES) begin
      if (done !== DONE) fail("done_o is wrong");
      else if (fault !== FAULT) fail("fault_o is wrong");
      else if (dut.unused_trace !== TRACE) fail("the last state is wrong");
      else begin
        if (fault) $display("\nFault %0d at template %0d, as expected", fault_kind, fault_template);
        if (done) $display("PASS: %0d cycles", cycle);
        else $display("\nPASS: the first %0d cycles", cycle);
        $finish;
      end
    end else if (done !== 1'b0) begin
      fail("the core stopped early");
    end else if ({cyc, stb} !== {2{cycle == due}}) begin
      fail("an access is early or late");
    end else if (stb && (we !== write || adr !== address || write && dat !== value)) begin
      fail("an access is wrong");
    end else begin
      cycle <= cycle + 64'd1;
      if (stb) next <= next + 1;
      if (stb && we && adr == 0) $write("%c", dat[7:0]);
    end
  end
endmodule
