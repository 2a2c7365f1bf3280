// Written by redgen. It is yours to use, change and share, on any terms.
// Decides whether the last cycle stopped the core, and why. The checks run beside the next cycle
// rather than before it, as a stopped core's state no longer matters.
module redgen_faults #(
    parameter CODE  = 11,
    parameter BITS  = 4,
    // A fault is a unit, a kind and a template's address.
    parameter FAULT = 6 + CODE
) (
    input  wire             clk_i,
    input  wire             step_i,
    input  wire             rst_i,
    // Issue
    input  wire             exhausted_i,
    input  wire             black_hole_i,
    input  wire [ CODE-1:0] hole_i,
    input  wire [      2:0] failure_i,
    // Commit
    input  wire [ CODE-1:0] issued_i,
    input  wire             alu_faults_i,
    input  wire [FAULT-1:0] alu_fault_i,
    input  wire             stack_overflow_i,
    input  wire             stops_i,
    input  wire             fails_i,
    // The value that a continuation has been given: its kind, and its tag or poison.
    input  wire             chooses_i,
    input  wire [      2:0] kind_i,
    input  wire [ CODE+6:0] payload_i,
    input  wire [ CODE-1:0] table_i,
    input  wire [ BITS-1:0] bits_i,
    input  wire [      1:0] expect_i,
    input  wire [   CODE:0] family_i,
    // From the cycle of the check on.
    output wire             stopped_o,
    output wire [  FAULT:0] verdict_o,
    // From the cycle after.
    output reg              halted_o,
    output reg              faulted_o,
    output reg  [FAULT-1:0] fault_o
);
  localparam TAG = CODE + 1;
  localparam [2:0] FAILED_MATCH = 3'd0;
  localparam [2:0] BLACK_HOLE = 3'd3;
  localparam [2:0] STACK_OVERFLOW = 3'd4;
  localparam [2:0] HEAP_EXHAUSTED = 3'd5;
  localparam [2:0] TYPE_ERROR = 3'd6;
  localparam [2:0] IN_TABLE = 3'd6, IN_TEMPLATE = 3'd7;
  localparam [1:0] ANY = 2'd0, OPEN = 2'd2;
  localparam [2:0] CON = 3'd2, POISON = 3'd3;

  reg exhausted_q, black_hole_q;
  reg [CODE-1:0] hole_q;
  reg [2:0] failure_q;

  always @(posedge clk_i) if (step_i) begin
    exhausted_q <= !rst_i && exhausted_i;
    black_hole_q <= !rst_i && black_hole_i;
    hole_q <= hole_i;
    failure_q <= failure_i;
  end

  wire has_tag = kind_i == CON || kind_i[2:1] == 2'b10;
  wire member = has_tag && (payload_i[TAG-1:0] ^ family_i) >> bits_i == {TAG{1'b0}};
  wire [2:0] mismatch = expect_i == OPEN && has_tag ? FAILED_MATCH : TYPE_ERROR;

  reg faults;
  reg [FAULT-1:0] fault;
  always @* begin
    faults = 1'b1;
    if (exhausted_q) fault = {IN_TEMPLATE, HEAP_EXHAUSTED, issued_i};
    else if (black_hole_q) fault = {IN_TEMPLATE, BLACK_HOLE, hole_q};
    else if (alu_faults_i) fault = alu_fault_i;
    else if (stack_overflow_i) fault = {IN_TEMPLATE, STACK_OVERFLOW, issued_i};
    else if (fails_i) fault = {IN_TEMPLATE, failure_q, issued_i};
    else if (chooses_i && kind_i == POISON) fault = {payload_i[TAG+:6], payload_i[CODE-1:0]};
    else if (!chooses_i || expect_i == ANY || member) {faults, fault} = {(FAULT + 1) {1'b0}};
    // An application has no table of its own to be known by.
    else if (family_i[CODE]) fault = {IN_TEMPLATE, mismatch, issued_i};
    else fault = {IN_TABLE, mismatch, table_i};
  end

  assign stopped_o = halted_o || faults || stops_i;
  assign verdict_o = halted_o ? {faulted_o, fault_o} : {faults, fault};

  always @(posedge clk_i) if (step_i) begin
    halted_o <= !rst_i && stopped_o;
    {faulted_o, fault_o} <= rst_i ? {(FAULT + 1) {1'b0}} : verdict_o;
  end
endmodule
