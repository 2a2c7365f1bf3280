// Written by redgen. It is yours to use, change and share, on any terms.
// One of a template's operations. It adds and compares at issue, and makes sense of the outcome
// at commit.
module redgen_alu #(
    parameter [2:0] UNIT        = 3'd0,
    parameter       SPECULATION = 1'b1,
    parameter       TRAP        = 1'b1,
    parameter       ATOM        = 35,
    parameter       INT         = 32,
    parameter       CODE        = 11,
    // A fault is a unit, a kind and a template's address.
    parameter       FAULT       = 6 + CODE
) (
    input  wire             clk_i,
    // Issue
    input  wire [      4:0] op_i,
    input  wire [      1:0] mode_i,
    input  wire [ ATOM-1:0] left_i,
    input  wire [ ATOM-1:0] right_i,
    output wire             unready_o,
    // The operation has been speculated, so its thunk is not needed.
    output wire             speculated_o,
    // Commit
    input  wire [ CODE-1:0] issued_i,
    input  wire [ ATOM-1:0] thunk_i,
    output reg              test_fails_o,
    output reg  [ ATOM-1:0] result_o,
    output wire             faults_o,
    output wire [FAULT-1:0] fault_o
);
  localparam PAYLOAD = ATOM - 3;
  localparam TAG = CODE + 1;
  localparam [4:0] OP_ADD = 5'd0;
  localparam [4:0] OP_SUB = 5'd1;
  localparam [4:0] OP_EQ = 5'd2;
  localparam [4:0] OP_NE = 5'd3;
  localparam [4:0] OP_LT = 5'd4;
  localparam [4:0] OP_GE = 5'd5;
  localparam [4:0] OP_IS = 5'd6;
  localparam [4:0] OP_IS_NOT = 5'd7;
  localparam [4:0] OP_EVALUATED = 5'd8;
  localparam [4:0] OP_TAG = 5'd27;
  localparam [1:0] STRICT = 2'd0, TEST = 2'd1, SPECULATE = 2'd3;
  localparam [2:0] CON = 3'd2, POISON = 3'd3;
  localparam [2:0] OVERFLOW = 3'd1, TYPE_ERROR = 3'd6;

  function has_tag(input [2:0] kind);
    has_tag = kind == CON || kind[2:1] == 2'b10;
  endfunction

  wire [2:0] left_kind = left_i[PAYLOAD+:3];
  wire [2:0] right_kind = right_i[PAYLOAD+:3];
  wire [INT:0] left = {left_i[INT-1], left_i[INT-1:0]};
  wire [INT:0] right = {right_i[INT-1], right_i[INT-1:0]};
  wire [INT:0] difference = left - right;
  wire same_tag = left_i[TAG-1:0] == right_i[TAG-1:0];
  wire same = same_tag && left_i[PAYLOAD-1:TAG] == right_i[PAYLOAD-1:TAG];

  reg ready;
  always @* begin
    case (op_i)
      OP_IS, OP_IS_NOT:     ready = has_tag(left_kind) && has_tag(right_kind);
      OP_EVALUATED, OP_TAG: ready = left_kind[2:1] != 2'b11 && left_kind != POISON;
      default:              ready = left_kind[2:1] == 2'b00 && right_kind[2:1] == 2'b00;
    endcase
  end

  // The borrow comes last, so everything else is settled for either value of it.
  reg holds_if_less, holds_if_not;
  always @* begin
    case (op_i)
      OP_EQ:     {holds_if_less, holds_if_not} = {2{same}};
      OP_NE:     {holds_if_less, holds_if_not} = {2{!same}};
      OP_LT:     {holds_if_less, holds_if_not} = 2'b10;
      OP_GE:     {holds_if_less, holds_if_not} = 2'b01;
      OP_IS:     {holds_if_less, holds_if_not} = {2{same_tag}};
      OP_IS_NOT: {holds_if_less, holds_if_not} = {2{!same_tag}};
      default:   {holds_if_less, holds_if_not} = 2'b11;
    endcase
  end

  wire demanded = !SPECULATION || mode_i == STRICT || mode_i == TEST;
  wire speculative = SPECULATION && mode_i == SPECULATE;
  assign unready_o    = demanded && !ready;
  assign speculated_o = speculative && ready;

  reg [INT:0] sum_q, difference_q;
  reg holds_if_less_q, holds_if_not_q;
  reg adds_q, subtracts_q, tests_q, ready_q, demanded_q, speculative_q, poisoned_q;
  reg [FAULT-1:0] poison_q;

  always @(posedge clk_i) begin
    sum_q <= left + right;
    difference_q <= difference;
    holds_if_less_q <= holds_if_less;
    holds_if_not_q <= holds_if_not;
    adds_q <= op_i == OP_ADD;
    subtracts_q <= op_i == OP_SUB;
    tests_q <= mode_i == TEST && ready;
    ready_q <= ready;
    demanded_q <= demanded;
    speculative_q <= speculative;
    poisoned_q <= SPECULATION && (left_kind == POISON || right_kind == POISON);
    poison_q <= left_kind == POISON ? {left_i[TAG+:6], left_i[CODE-1:0]}
                                    : {right_i[TAG+:6], right_i[CODE-1:0]};
  end

  wire holds = difference_q[INT] ? holds_if_less_q : holds_if_not_q;
  wire [INT:0] exact = adds_q ? sum_q : difference_q;
  wire arithmetic = adds_q || subtracts_q;
  wire wrong = !ready_q || (TRAP && arithmetic && exact[INT] != exact[INT-1]);

  assign faults_o = demanded_q && wrong;
  assign fault_o  = poisoned_q ? poison_q : {UNIT, ready_q ? OVERFLOW : TYPE_ERROR, issued_i};

  always @* begin
    test_fails_o = tests_q && !holds;
    result_o = {ATOM{1'b0}};
    if (speculative_q && !ready_q) begin
      result_o = thunk_i;
    end else if (!demanded_q && wrong) begin
      result_o[PAYLOAD+:3] = POISON;
      {result_o[TAG+:6], result_o[CODE-1:0]} = fault_o;
    end else if (arithmetic) begin
      result_o[INT-1:0] = exact[INT-1:0];
    end else begin
      result_o[PAYLOAD+:3] = CON;
      result_o[0] = holds;
    end
  end
endmodule
