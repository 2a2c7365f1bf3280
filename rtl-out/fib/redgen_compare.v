// Written by redgen. It is yours to use, change and share, on any terms.
// Compares two payloads: for order, for equality, or by their tags. With none of these, it holds.
//
// This ends the core's longest path. Synthesis does not know that the operands come late, and
// would trade depth for area here unless it were a module of its own.
(* keep_hierarchy *)
module redgen_compare #(
    parameter PAYLOAD = 32,
    parameter INT     = 32,
    parameter TAG     = 12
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
  wire [INT:HALF] high = {left_i[INT-1], left_i[INT-1:HALF]} - {right_i[INT-1], right_i[INT-1:HALF]};
  wire unused = &{low[HALF-1:0], high[INT-1:HALF]};
  // Written so that synthesis does not take equality from the slower carry chain.
  wire [PAYLOAD-1:0] unlike = left_i ^ right_i;

  redgen_mux u_outcome (
      .select_i({orders_i, orders_i ? ~|unlike[INT-1:HALF] : equates_i}),
      .words_i ({low[HALF], high[INT], ~|unlike, ~|unlike[TAG-1:0] || !matches_tag_i}),
      .word_o  (outcome_o)
  );
endmodule
