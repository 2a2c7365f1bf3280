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
    input  wire                      rst_i,
    // A template took effect; or a template or a detour did.
    input  wire                      commits_i,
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
    input  wire [          NODE-1:0] fetched_i,
    input  wire                      fetched_shared_i,
    output wire [REGISTERS*ATOM-1:0] registers_o,
    output reg  [          NODE-1:0] node_o,
    output reg  [REGISTERS*ATOM-1:0] old_registers_o,
    output wire [   FIELDS*ATOM-1:0] old_fields_o
);
  localparam [2:0] SHARED_DATA = 3'd5;

  reg [ATOM-1:0] value;
  always @* begin
    value = gives_value_i ? value_i : built_registers_i[SAVED*ATOM+:ATOM];
    if (boxes_i) {value[ATOM-1-:3], value[TAG+:ADDRESS]} = {SHARED_DATA, box_i};
  end

  assign registers_o = {
    moved_i ? value : old_registers_o[SAVED*ATOM+:ATOM],
    pops_i ? saved_i : commits_i ? built_registers_i[0+:SAVED*ATOM] : old_registers_o[0+:SAVED*ATOM]
  };

  reg [NODE-1:0] node_q;
  integer n;
  always @* begin
    node_o = moved_i ? fetched_i : node_q;
    if (moved_i && builds_fields_i) node_o[FIELDS*ATOM-1:0] = built_fields_i;
    // Pointers that also stay in the heap are shared.
    for (n = 1; n <= FIELDS; n = n + 1) begin
      if ((fetched_shared_i || boxes_i) && node_o[n*ATOM-1]) node_o[n*ATOM-3] = 1'b1;
    end
  end

  assign old_fields_o = node_q[FIELDS*ATOM-1:0];

  always @(posedge clk_i) begin
    old_registers_o <= rst_i ? {(REGISTERS * ATOM) {1'b0}} : registers_o;
    node_q <= rst_i ? {NODE{1'b0}} : node_o;
  end
endmodule
