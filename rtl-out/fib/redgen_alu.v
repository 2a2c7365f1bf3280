// Written by redgen. It is yours to use, change and share, on any terms.
// One of a template's operations. It works at issue, so that at commit its result is one
// multiplexer away from registers.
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
    input  wire             step_i,
    // Issue
    input  wire [      4:0] op_i,
    input  wire [      1:0] mode_i,
    input  wire [ ATOM-1:0] left_i,
    input  wire [ ATOM-1:0] right_i,
    input  wire             slow_i,
    output wire             unready_o,
    // The comparison comes last, so whether a test fails is given for either outcome.
    output wire             outcome_o,
    output wire [      1:0] fails_if_o,
    // The operation has been speculated, so its thunk is not needed.
    output wire             speculated_o,
    // Commit
    input  wire [ CODE-1:0] issued_i,
    input  wire [ ATOM-1:0] thunk_i,
    input  wire [ ATOM-1:0] slow_result_i,
    output wire [ ATOM-1:0] result_o,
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

  reg ready;
  always @* begin
    case (op_i)
      OP_IS, OP_IS_NOT:     ready = has_tag(left_kind) && has_tag(right_kind);
      OP_EVALUATED, OP_TAG: ready = left_kind[2:1] != 2'b11 && left_kind != POISON;
      default:              ready = left_kind[2:1] == 2'b00 && right_kind[2:1] == 2'b00;
    endcase
  end

  wire negates = op_i == OP_NE || op_i == OP_GE || op_i == OP_IS_NOT;

  redgen_compare u_compare (
      .left_i       (left_i[PAYLOAD-1:0]),
      .right_i      (right_i[PAYLOAD-1:0]),
      .orders_i     (op_i == OP_LT || op_i == OP_GE),
      .equates_i    (op_i == OP_EQ || op_i == OP_NE),
      .matches_tag_i(op_i == OP_IS || op_i == OP_IS_NOT),
      .outcome_o    (outcome_o)
  );

  wire demanded = !SPECULATION || mode_i == STRICT || mode_i == TEST;
  wire speculative = SPECULATION && mode_i == SPECULATE;
  wire arithmetic = op_i == OP_ADD || op_i == OP_SUB;
  wire [INT:0] exact = op_i == OP_ADD ? left + right : left - right;
  wire holds = outcome_o != negates;

  assign unready_o    = demanded && !ready;
  assign speculated_o = speculative && ready;
  assign fails_if_o   = mode_i == TEST && ready ? {negates, !negates} : 2'b00;

  reg [ATOM-1:0] value_q;
  reg [FAULT-1:0] poison_q;
  reg sign_q, traps_q, ready_q, demanded_q, slow_q, deferred_q, poisoned_q;

  always @(posedge clk_i) if (step_i) begin
    value_q <= {CON, {(PAYLOAD - 1) {1'b0}}, holds};
    if (arithmetic) begin
      value_q <= {ATOM{1'b0}};
      value_q[INT-1:0] <= exact[INT-1:0];
    end
    sign_q <= exact[INT];
    traps_q <= TRAP && arithmetic;
    ready_q <= ready;
    demanded_q <= demanded;
    slow_q <= slow_i;
    deferred_q <= speculative && !ready;
    poisoned_q <= SPECULATION && (left_kind == POISON || right_kind == POISON);
    poison_q <= left_kind == POISON ? {left_i[TAG+:6], left_i[CODE-1:0]}
                                    : {right_i[TAG+:6], right_i[CODE-1:0]};
  end

  wire wrong = !ready_q || (traps_q && sign_q != value_q[INT-1]);

  assign faults_o = demanded_q && wrong;
  assign fault_o  = poisoned_q ? poison_q : {UNIT, ready_q ? OVERFLOW : TYPE_ERROR, issued_i};

  reg [ATOM-1:0] poison;
  always @* begin
    poison = {POISON, {PAYLOAD{1'b0}}};
    {poison[TAG+:6], poison[CODE-1:0]} = fault_o;
  end

  redgen_mux #(
      .WIDTH(ATOM)
  ) u_result (
      .select_i({!demanded_q && wrong, slow_q || (!demanded_q && wrong && !deferred_q)}),
      .words_i ({poison, thunk_i, slow_result_i, value_q}),
      .word_o  (result_o)
  );
endmodule
