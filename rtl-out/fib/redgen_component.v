// Written by redgen. It is yours to use, change and share, on any terms.

// The core as a part of a larger design: start it, wait for done, read the result or the fault.
// ld32 and st32 are Wishbone B4 classic single cycles. The port and its granularity are both
// 32 bits, and an address is the program's own number, not a count of bytes.
module redgen_component #(
    parameter CODE_FILE = "redgen_code.hex"
) (
    input  wire clk_i,
    input  wire rst_i,    // synchronous; stops the program and leaves the component idle
    input  wire start_i,  // runs the program from its beginning, whatever was going on
    output wire busy_o,   // high in just the program's cycles, from the third after start_i
    output wire done_o,   // high from the end of the run until start_i or rst_i

    // Valid with done_o.
    output wire [31:0] result_o,
    output wire fault_o,
    output wire [2:0] fault_kind_o,
    output wire [10:0] fault_template_o,
    output wire [2:0] fault_unit_o,

    // Replaces the program. Write only after rst_i and before start_i.
    input  wire code_write_i,
    input  wire [10:0] code_address_i,
    input  wire [301:0] code_data_i,

    output wire wb_cyc_o,
    output wire wb_stb_o,
    output wire wb_we_o,
    output wire [31:0] wb_adr_o,
    output wire [31:0] wb_dat_o,
    input  wire [31:0] wb_dat_i,
    input  wire wb_ack_i
);
  // The core needs two cycles of reset.
  reg       held_q;
  reg [1:0] starting_q;

  always @(posedge clk_i) begin
    starting_q <= rst_i ? 2'b00 : start_i ? 2'b10 : starting_q >> 1;
    if (rst_i || start_i) held_q <= 1'b1;
    else if (starting_q[0]) held_q <= 1'b0;
  end

  wire halted, faulted, io_valid;
  wire [993:0] unused_trace;

  redgen_core #(
      .CODE_FILE(CODE_FILE)
  ) core (
      .clk_i           (clk_i),
      .rst_i           (held_q),
      .code_write_i    (code_write_i),
      .code_address_i  (code_address_i),
      .code_data_i     (code_data_i),
      .io_valid_o      (io_valid),
      .io_write_o      (wb_we_o),
      .io_address_o    (wb_adr_o),
      .io_data_o       (wb_dat_o),
      .io_ready_i      (wb_ack_i),
      .io_data_i       (wb_dat_i),
      .halted_o        (halted),
      .faulted_o       (faulted),
      .fault_kind_o    (fault_kind_o),
      .fault_template_o(fault_template_o),
      .fault_unit_o    (fault_unit_o),
      .result_o        (result_o),
      .trace_o         (unused_trace)
  );

  assign busy_o   = !held_q && !halted;
  assign done_o   = !held_q && halted;
  assign fault_o  = done_o && faulted;
  assign wb_cyc_o = !held_q && io_valid;
  assign wb_stb_o = wb_cyc_o;
endmodule
