// Written by redgen. It is yours to use, change and share, on any terms.
// The operations that take several cycles, and the I/O port.
//
// Their template is issued again and again until `done_o`, so the operands hold still.
module redgen_slow #(
    parameter TRAP = 1'b1,
    parameter ATOM = 35,
    parameter INT  = 32
) (
    input  wire            clk_i,
    input  wire            step_i,
    input  wire            rst_i,
    // Issue
    input  wire [     4:0] op_i,
    input  wire [     2:0] kind_i,
    input  wire            function_i,
    input  wire [ INT-1:0] left_i,
    input  wire [ INT-1:0] right_i,
    // The answer will be there in the next cycle.
    output wire            done_o,
    // Commit
    input  wire            ask_i,
    output reg  [ATOM-1:0] result_o,
    output reg             overflow_o,
    output reg             by_zero_o,
    output reg             io_valid_o,
    output reg             io_write_o,
    output wire [ INT-1:0] io_address_o,
    output wire [ INT-1:0] io_data_o,
    input  wire            io_ready_i,
    input  wire [ INT-1:0] io_data_i
);
  localparam [4:0] OP_MUL = 5'd16;
  localparam [4:0] OP_QUOT = 5'd17;
  localparam [4:0] OP_REM = 5'd18;
  localparam [4:0] OP_DIV = 5'd19;
  localparam [4:0] OP_MOD = 5'd20;
  localparam [4:0] OP_AND = 5'd21;
  localparam [4:0] OP_OR = 5'd22;
  localparam [4:0] OP_XOR = 5'd23;
  localparam [4:0] OP_SHIFT_LEFT = 5'd24;
  localparam [4:0] OP_SHIFT_RIGHT = 5'd25;
  localparam [4:0] OP_CHR = 5'd26;
  localparam [4:0] OP_TAG = 5'd27;
  localparam [4:0] OP_LOAD = 5'd28;
  localparam [4:0] OP_STORE = 5'd29;
  localparam [2:0] KIND_INT = 3'd0, KIND_CHAR = 3'd1;
  localparam [INT-1:0] TAG_MASK = ~({INT{1'b1}} << 12);

  reg [4:0] op_q;
  reg [2:0] kind_q;
  reg function_q, working_q, done_q;
  reg signed [INT-1:0] left_q, right_q;
  reg signed [2*INT-1:0] product_q;

  always @(posedge clk_i) if (step_i) begin
    op_q <= op_i;
    kind_q <= kind_i;
    function_q <= function_i;
    left_q <= left_i;
    right_q <= right_i;
    io_write_o <= op_i == OP_STORE;
    product_q <= left_q * right_q;
  end

  assign io_address_o = left_q;
  assign io_data_o = right_q;

  wire start = ask_i && !working_q && !done_q;
  wire divides = op_q == OP_QUOT || op_q == OP_REM || op_q == OP_DIV || op_q == OP_MOD;
  wire talks = op_q == OP_LOAD || op_q == OP_STORE;
  wire divided, quotient_overflows;
  wire [INT-1:0] division;

  redgen_divider u_divider (
      .clk_i     (clk_i),
      .step_i    (step_i),
      .start_i   (start),
      .dividend_i(left_q),
      .divisor_i (right_q),
      .floor_i   (op_q == OP_DIV || op_q == OP_MOD),
      .quotient_i(op_q == OP_QUOT || op_q == OP_DIV),
      .done_o    (divided),
      .result_o  (division),
      .overflow_o(quotient_overflows)
  );

  // -1 for an integer, -2 for a character and -3 for a function.
  wire [1:0] sort = kind_q == KIND_INT ? 2'd3 : kind_q == KIND_CHAR ? 2'd2 : {1'b0, function_q};
  wire [INT-1:0] tag = sort == 2'd0 ? left_q & TAG_MASK : {{(INT - 2) {1'b1}}, sort};

  reg [INT-1:0] value;
  always @* begin
    case (op_q)
      OP_MUL:         value = product_q[INT-1:0];
      OP_AND:         value = left_q & right_q;
      OP_OR:          value = left_q | right_q;
      OP_XOR:         value = left_q ^ right_q;
      OP_SHIFT_LEFT:  value = left_q << $unsigned(right_q);
      OP_SHIFT_RIGHT: value = left_q >>> $unsigned(right_q);
      OP_CHR:         value = left_q;
      OP_TAG:         value = tag;
      OP_LOAD:        value = io_data_i;
      OP_STORE:       value = {INT{1'b0}};
      default:        value = division;
    endcase
  end

  wire product_overflows = product_q[2*INT-1:INT] != {INT{product_q[INT-1]}};
  wire finish = talks ? io_valid_o && io_ready_i
              : divides ? working_q && divided
              : op_q == OP_MUL ? working_q : start;

  wire working = start || working_q;

  assign done_o = working ? finish : done_q && !ask_i;

  always @(posedge clk_i) if (step_i) begin
    if (!done_q) begin
      result_o <= {op_q == OP_CHR ? KIND_CHAR : KIND_INT, {(ATOM - 3) {1'b0}}};
      result_o[INT-1:0] <= value;
      overflow_o <= TRAP && (divides ? quotient_overflows : op_q == OP_MUL && product_overflows);
      by_zero_o <= divides && right_q == {INT{1'b0}};
    end
    working_q <= !rst_i && working && !finish;
    io_valid_o <= !rst_i && working && !finish && talks;
    done_q <= !rst_i && done_o;
  end
endmodule
