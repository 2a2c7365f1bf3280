// Written by redgen. It is yours to use, change and share, on any terms.
// Signed division, a bit each cycle, after skipping the dividend's leading zeros a byte at a time.
// The inputs must hold from the start until the answer is taken.
module redgen_divider #(
    parameter INT = 32
) (
    input  wire           clk_i,
    input  wire           step_i,
    input  wire           start_i,
    input  wire [INT-1:0] dividend_i,
    input  wire [INT-1:0] divisor_i,
    // Round toward minus infinity rather than zero; give the quotient rather than the remainder.
    input  wire           floor_i,
    input  wire           quotient_i,
    output wire           done_o,
    output wire [INT-1:0] result_o,
    output wire           overflow_o
);
  // The dividend leaves `bits_q` at the top as the quotient comes in at the bottom.
  reg [INT-1:0] bits_q, rest_q, divisor_q;
  reg [6:0] left_q;
  reg skipping_q;

  wire [INT:0] longer = {rest_q, bits_q[INT-1]};
  wire [INT:0] less = longer - {1'b0, divisor_q};

  always @(posedge clk_i) if (step_i) begin
    if (start_i) begin
      bits_q <= dividend_i[INT-1] ? -dividend_i : dividend_i;
      divisor_q <= divisor_i[INT-1] ? -divisor_i : divisor_i;
      rest_q <= {INT{1'b0}};
      left_q <= INT[6:0];
      skipping_q <= 1'b1;
    end else if (skipping_q && left_q > 7'd8 && bits_q[INT-1-:8] == 8'd0) begin
      bits_q <= bits_q << 8;
      left_q <= left_q - 7'd8;
    end else if (!done_o) begin
      bits_q <= {bits_q[INT-2:0], !less[INT]};
      rest_q <= less[INT] ? longer[INT-1:0] : less[INT-1:0];
      left_q <= left_q - 7'd1;
      skipping_q <= 1'b0;
    end
  end

  wire opposite = dividend_i[INT-1] != divisor_i[INT-1];
  wire rounds_down = floor_i && opposite && rest_q != {INT{1'b0}};
  wire [INT-1:0] size = quotient_i ? bits_q : rounds_down ? divisor_q - rest_q : rest_q;
  wire negative = quotient_i ? opposite : floor_i ? divisor_i[INT-1] : dividend_i[INT-1];
  // Without the carry, negation gives one less.
  wire carry = negative && !(quotient_i && rounds_down);

  assign done_o     = left_q == 7'd0;
  assign result_o   = (size ^ {INT{negative}}) + {{(INT - 1) {1'b0}}, carry};
  assign overflow_o = quotient_i && !opposite && bits_q[INT-1];
endmodule
