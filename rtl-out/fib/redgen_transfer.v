// Written by redgen. It is yours to use, change and share, on any terms.
// Starts a template's transfer: finds the next template and the node to fetch, and remembers what
// the next cycle has to finish. This is the core's longest path.
module redgen_transfer #(
    parameter ATOM    = 35,
    parameter ADDRESS = 13,
    parameter CODE    = 11,
    parameter BITS    = 4
) (
    input  wire               clk_i,
    input  wire               step_i,
    // Issue
    input  wire [        2:0] transfer_i,
    input  wire [   CODE-1:0] to_i,
    input  wire [   CODE-1:0] table_i,
    input  wire [   BITS-1:0] bits_i,
    input  wire               keep_i,
    input  wire [     CODE:0] tag_i,
    input  wire [   ATOM-1:0] target_i,
    input  wire               target_late_i,
    // The hint that led here was stale. In place of the template, enter what the thunk stands for.
    input  wire               detour_i,
    // That is the thunk itself, now data with this tag; or else its first field.
    input  wire               detour_data_i,
    input  wire [   CODE-1:0] detour_tag_i,
    input  wire               first_thunk_i,
    input  wire [   CODE-1:0] first_hint_i,
    input  wire [   ATOM-1:0] detour_value_i,
    input  wire [   CODE-1:0] top_table_i,
    input  wire [   BITS-1:0] top_bits_i,
    input  wire               top_keep_i,
    output wire [   CODE-1:0] next_o,
    output wire [ADDRESS-1:0] fetch_o,
    // Commit: what the transfer does, if it takes effect.
    output reg  [   ATOM-1:0] value_o,
    // The value register takes `value_o`, and not the template's own choice.
    output reg                gives_value_o,
    output reg                builds_fields_o,
    output reg                fetches_o,
    output reg                pushes_o,
    output reg                pops_o,
    // A continuation chose the next template.
    output reg                chooses_o,
    output reg                enters_thunk_o,
    // Something else may want the node that `value_o` points to.
    output reg                needed_o,
    output reg                has_fields_o,
    output reg                fills_o,
    output reg                stops_o,
    output reg                fails_o
);
  localparam PAYLOAD = ATOM - 3;
  localparam TAG = CODE + 1;
  localparam [CODE-1:0] NONE = 0;
  localparam [2:0] HALT = 3'd0;
  localparam [2:0] FAIL = 3'd1;
  localparam [2:0] FILL = 3'd3;
  localparam [2:0] CALL = 3'd4;
  localparam [2:0] EVAL = 3'd5;
  localparam [2:0] ENTER = 3'd6;
  localparam [2:0] RETURN = 3'd7;
  localparam [2:0] KIND_INT = 3'd0, CON = 3'd2;

  wire [2:0] transfer = detour_i ? ENTER : transfer_i;
  wire [ATOM-1:0] target;
  wire evaluates = transfer == EVAL || transfer == ENTER;
  wire returns = transfer == RETURN;
  wire late = !detour_i && target_late_i;
  wire pointer = evaluates && !late && target[ATOM-1];
  wire thunk = pointer && target[ATOM-2];

  redgen_mux #(
      .WIDTH (ATOM),
      .SELECT(1)
  ) u_target (
      .select_i(detour_i),
      .words_i ({detour_value_i, target_i}),
      .word_o  (target)
  );

  // The target comes last, so all else is folded into a base, and masks for its hint.
  wire [CODE-1:0] top_mask = ~({CODE{1'b1}} << top_bits_i);
  wire [CODE-1:0] own_mask = ~({CODE{1'b1}} << bits_i);
  wire [CODE-1:0] return_next = top_table_i | (tag_i[CODE-1:0] & top_mask);
  wire [CODE-1:0] base, mask;

  // RETURN, ENTER and EVAL are the last three transfers.
  redgen_mux #(
      .WIDTH (2 * CODE),
      .SELECT(3)
  ) u_way (
      .select_i(transfer_i),
      .words_i ({
        {return_next, NONE},
        {top_table_i, top_mask},
        {table_i, own_mask},
        {5{to_i, NONE}}
      }),
      .word_o  ({base, mask})
  );

  wire [CODE-1:0] data_next = top_table_i | (detour_tag_i & top_mask);
  wire [CODE-1:0] first_next = top_table_i | (first_hint_i & top_mask);
  wire [CODE-1:0] detour_next, fixed;

  redgen_mux #(
      .WIDTH(CODE)
  ) u_detour_next (
      .select_i({detour_data_i, first_thunk_i}),
      .words_i ({data_next, data_next, first_hint_i, first_next}),
      .word_o  (detour_next)
  );

  redgen_mux #(
      .WIDTH (CODE),
      .SELECT(1)
  ) u_fixed (
      .select_i(detour_i),
      .words_i ({detour_next, base}),
      .word_o  (fixed)
  );

  wire follows = !detour_i && !target_late_i && (transfer_i == EVAL || transfer_i == ENTER);
  wire [CODE-1:0] hint = target_i[CODE-1:0];
  wire [CODE-1:0] if_value = fixed | (detour_i ? NONE : hint & mask);
  wire [CODE-1:0] if_thunk = follows ? hint : fixed;

  redgen_mux #(
      .WIDTH(CODE)
  ) u_next (
      .select_i(target_i[ATOM-1-:2]),
      .words_i ({if_thunk, if_value, if_value, if_value}),
      .word_o  (next_o)
  );

  assign fetch_o = target[TAG+:ADDRESS];

  wire keep = transfer == EVAL ? keep_i : !thunk && top_keep_i;

  always @(posedge clk_i) if (step_i) begin
    value_o <= returns ? {CON, {(PAYLOAD - TAG) {1'b0}}, tag_i} : target;
    if (late && !returns) value_o[ATOM-1-:3] <= KIND_INT;
    gives_value_o <= returns || (evaluates && !late);
    builds_fields_o <= !evaluates;
    fetches_o <= pointer;
    pushes_o <= transfer == CALL || (transfer == EVAL && thunk);
    pops_o <= returns || (transfer == ENTER && !thunk);
    chooses_o <= returns || (evaluates && !thunk);
    enters_thunk_o <= thunk;
    needed_o <= keep || target[ATOM-3];
    has_fields_o <= returns || pointer;
    fills_o <= transfer == FILL;
    stops_o <= transfer == HALT || transfer == FAIL;
    fails_o <= transfer == FAIL;
  end
endmodule
