// Written by redgen. It is yours to use, change and share, on any terms.
// Compares two payloads: for order, for equality, or by their tags. With none of these, it holds.
module redgen_compare #(
    parameter PAYLOAD = 32,
    parameter INT     = 32
) (
    input  wire [PAYLOAD-1:0] left_i,
    input  wire [PAYLOAD-1:0] right_i,
    input  wire               orders_i,
    input  wire               equates_i,
    input  wire               matches_tag_i,
    output wire               outcome_o
);
  // Two halves side by side are quicker than one carry chain.
  localparam HALF = INT / 2;
  wire [HALF:0] low = {1'b0, left_i[HALF-1:0]} - {1'b0, right_i[HALF-1:0]};
  wire [INT-1:HALF] left = left_i[INT-1:HALF], right = right_i[INT-1:HALF];
  wire [INT:HALF] high = {left[INT-1], left} - {right[INT-1], right};
  wire unused = &{low[HALF-1:0], high[INT-1:HALF]};
  wire choice, equal, tag_will_do;

  redgen_equality u_equality (
      .left_i       (left_i),
      .right_i      (right_i),
      .orders_i     (orders_i),
      .equates_i    (equates_i),
      .matches_tag_i(matches_tag_i),
      .choice_o     (choice),
      .equal_o      (equal),
      .tag_will_do_o(tag_will_do)
  );

  redgen_mux u_outcome (
      .select_i({orders_i, choice}),
      .words_i ({low[HALF], high[INT], equal, tag_will_do}),
      .word_o  (outcome_o)
  );
endmodule
