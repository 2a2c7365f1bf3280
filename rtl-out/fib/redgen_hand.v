// Written by redgen. It is yours to use, change and share, on any terms.
// The registers and the node in hand, as this cycle's template sees them. Each is the outcome of
// the last cycle if that took effect, and what it was before if not.
module redgen_hand #(
    parameter ATOM      = 35,
    parameter ADDRESS   = 13,
    parameter TAG       = 12,
    parameter NODE      = 155,
    parameter FIELDS    = 4,
    parameter REGISTERS = 6,
    parameter SAVED     = REGISTERS - 1
) (
    input  wire                      clk_i,
    input  wire                      step_i,
    input  wire                      rst_i,
    // The other controls say what the last cycle did if it took effect.
    input  wire                      moved_i,
    input  wire [REGISTERS*ATOM-1:0] built_registers_i,
    input  wire                      pops_i,
    input  wire [    SAVED*ATOM-1:0] saved_i,
    input  wire                      gives_value_i,
    input  wire [          ATOM-1:0] value_i,
    // The fields in hand are being written to this address, so the value is a pointer to it.
    input  wire                      boxes_i,
    input  wire [       ADDRESS-1:0] box_i,
    input  wire                      builds_fields_i,
    input  wire [   FIELDS*ATOM-1:0] built_fields_i,
    input  wire                      fetches_i,
    input  wire [          NODE-1:0] stored_i,
    input  wire                      forwards_i,
    input  wire [          NODE-1:0] forwarded_i,
    input  wire                      fetched_shared_i,
    output wire [REGISTERS*ATOM-1:0] registers_o,
    // Its pointers are to count as shared if they also stay in the heap.
    output wire [          NODE-1:0] node_o,
    output wire                      shared_o,
    output reg  [REGISTERS*ATOM-1:0] old_registers_o,
    output wire [   FIELDS*ATOM-1:0] old_fields_o
);
  localparam [2:0] SHARED_DATA = 3'd5;

  reg [ATOM-1:0] value;
  always @* begin
    value = value_i;
    if (boxes_i) {value[ATOM-1-:3], value[TAG+:ADDRESS]} = {SHARED_DATA, box_i};
  end

  wire [ATOM-1:0] old_value = old_registers_o[SAVED*ATOM+:ATOM];
  wire [SAVED*ATOM-1:0] old_others = old_registers_o[0+:SAVED*ATOM];

  redgen_mux #(
      .WIDTH(ATOM)
  ) u_value (
      .select_i({moved_i, gives_value_i}),
      .words_i ({value, built_registers_i[SAVED*ATOM+:ATOM], old_value, old_value}),
      .word_o  (registers_o[SAVED*ATOM+:ATOM])
  );

  redgen_mux #(
      .WIDTH(SAVED * ATOM)
  ) u_others (
      .select_i({moved_i, pops_i}),
      .words_i ({saved_i, built_registers_i[0+:SAVED*ATOM], old_others, old_others}),
      .word_o  (registers_o[0+:SAVED*ATOM])
  );

  reg [NODE-1:0] node_q;
  reg shared_q;
  wire [NODE-1:0] built = {{(NODE - FIELDS * ATOM) {1'b0}}, built_fields_i};
  wire [NODE-1:0] known;

  // The node from RAM comes last, so it meets the others in the last gate.
  redgen_mux #(
      .WIDTH(NODE)
  ) u_known (
      .select_i(!moved_i ? 2'd3 : {builds_fields_i, fetches_i}),
      .words_i ({node_q, built, forwarded_i, {NODE{1'b0}}}),
      .word_o  (known)
  );

  redgen_mux #(
      .WIDTH (NODE),
      .SELECT(1)
  ) u_node (
      .select_i(moved_i && fetches_i && !forwards_i),
      .words_i ({stored_i, known}),
      .word_o  (node_o)
  );

  assign old_fields_o = node_q[FIELDS*ATOM-1:0];
  assign shared_o = moved_i ? fetched_shared_i || boxes_i : shared_q;

  always @(posedge clk_i) if (step_i) begin
    old_registers_o <= rst_i ? {(REGISTERS * ATOM) {1'b0}} : registers_o;
    node_q <= rst_i ? {NODE{1'b0}} : node_o;
    shared_q <= !rst_i && shared_o;
  end
endmodule
