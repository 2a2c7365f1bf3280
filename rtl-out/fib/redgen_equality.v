// Written by redgen. It is yours to use, change and share, on any terms.
// The tests of equality in a comparison.
//
// They end the core's longest path. Synthesis does not know that the operands come late, and would
// trade depth for area here if it saw anything deeper beside them, even a carry chain.
(* keep_hierarchy *)
module redgen_equality #(
    parameter PAYLOAD = 32,
    parameter INT     = 32,
    parameter TAG     = 12
) (
    input  wire [PAYLOAD-1:0] left_i,
    input  wire [PAYLOAD-1:0] right_i,
    input  wire               orders_i,
    input  wire               equates_i,
    input  wire               matches_tag_i,
    // An order is that of the low halves if the high ones are equal. Else this is `equates_i`.
    output wire               choice_o,
    output wire               equal_o,
    output wire               tag_will_do_o
);
  localparam BYTES = (PAYLOAD + 7) / 8;
  wire [PAYLOAD-1:0] unlike = left_i ^ right_i;

  // A byte takes two levels of four-input LUTs, and four bytes a third. Unless these wires are
  // kept, synthesis takes four levels.
  (* keep *)
  wire [BYTES-1:0] same;
  genvar n;
  generate
    for (n = 0; n < BYTES; n = n + 1) begin : g_byte
      localparam TOP = n == BYTES - 1 ? PAYLOAD - 1 : 8 * n + 7;
      assign same[n] = ~|unlike[TOP:8*n];
    end
  endgenerate

  assign choice_o      = orders_i ? ~|unlike[INT-1:INT/2] : equates_i;
  assign equal_o       = &same;
  assign tag_will_do_o = ~|unlike[TAG-1:0] || !matches_tag_i;
endmodule
