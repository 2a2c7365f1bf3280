// Written by redgen. It is yours to use, change and share, on any terms.
// Finishes the last transfer, now that the node it fetched is in hand: an update, a black hole, a
// node to free, or a stale pointer to mend. That is at most one write to the heap.
module redgen_arrival #(
    parameter ATOM    = 35,
    parameter ADDRESS = 13,
    parameter TAG     = 12,
    parameter FIELDS  = 4,
    parameter HEADER  = 3 + TAG,
    parameter NODE    = HEADER + FIELDS * ATOM
) (
    input  wire                   clk_i,
    input  wire                   step_i,
    input  wire                   rst_i,
    // At most one of these, in the cycle after the transfer.
    input  wire                   enters_thunk_i,
    input  wire                   consumes_i,
    input  wire                   updates_i,
    input  wire                   fills_i,
    input  wire                   needed_i,
    input  wire                   has_fields_i,
    input  wire [     HEADER-1:0] fill_header_i,
    input  wire [    ADDRESS-1:0] update_address_i,
    input  wire [       ATOM-1:0] value_i,
    input  wire [       NODE-1:0] node_i,
    // What the top frame updates already.
    input  wire                   top_updates_i,
    input  wire [    ADDRESS-1:0] top_update_i,
    // The pointer to the thunk was this field of a shared node, which may be written.
    input  wire                   has_origin_i,
    input  wire [            1:0] origin_field_i,
    input  wire [ADDRESS+TAG-1:0] origin_i,
    input  wire [FIELDS*ATOM-1:0] origin_fields_i,
    input  wire                   wait_i,
    output wire                   arrives_o,
    output wire [    ADDRESS-1:0] address_o,
    // The top frame is to update `address_o`.
    output wire                   claims_o,
    output wire                   black_hole_o,
    output wire                   detour_o,
    output wire [       ATOM-1:0] detour_value_o,
    // The pointers in hand may no longer be in the node that they came from.
    output wire                   moves_fields_o,
    // The collector's own write, in a cycle without an arrival.
    input  wire                   rewrite_i,
    input  wire [    ADDRESS-1:0] rewrite_address_i,
    input  wire [     HEADER-1:0] rewrite_header_i,
    input  wire [       ATOM-1:0] rewrite_atom_i,
    output wire [    ADDRESS-1:0] next_write_address_o,
    // A cycle later, like the template's allocations.
    output reg                    write_o,
    output reg                    frees_o,
    output reg  [    ADDRESS-1:0] write_address_o,
    output reg  [       NODE-1:0] write_node_o
);
  localparam [2:0] VALUE = 3'd0, DATA = 3'd1, HOLE = 3'd2;
  localparam [2:0] SHARED_DATA = 3'd5, SHARED_THUNK = 3'd7;

  function [ATOM-1:0] pointer(input [2:0] kind, input [ADDRESS-1:0] address, input [TAG-1:0] hint);
    begin
      pointer = {kind, {(ATOM - 3) {1'b0}}};
      pointer[ADDRESS+TAG-1:0] = {address, hint};
    end
  endfunction

  wire [2:0] state = node_i[NODE-1-:3];
  wire [TAG-1:0] hint = node_i[FIELDS*ATOM+:TAG];
  wire [ATOM-1:0] first = node_i[ATOM-1:0];
  wire evaluated = state == VALUE || state == DATA;
  reg detour_q;

  assign arrives_o = enters_thunk_i || consumes_i || updates_i || fills_i;
  assign address_o = updates_i ? update_address_i : value_i[TAG+:ADDRESS];
  assign black_hole_o = enters_thunk_i && state == HOLE;
  assign moves_fields_o = consumes_i || (enters_thunk_i && state != DATA);

  assign detour_o = (enters_thunk_i && evaluated) || detour_q;
  assign detour_value_o = state[0] ? pointer(SHARED_DATA, value_i[TAG+:ADDRESS], hint)
                                   : first | {2'b00, first[ATOM-1], {(ATOM - 3) {1'b0}}};

  wire starts = enters_thunk_i && !evaluated;
  // Update avoidance: a thunk that nothing else points to is freed instead.
  wire frees = consumes_i || (starts && !needed_i);
  // One value will do for this thunk and the one that the frame updates, so a chain takes no stack.
  wire defers = starts && needed_i && top_updates_i;
  assign claims_o = starts && needed_i && !top_updates_i;

  // A stale pointer is mended where it came from, so that it costs no second detour.
  wire mends = enters_thunk_i && evaluated && has_origin_i;
  reg [FIELDS*ATOM-1:0] mended;
  integer n;
  always @* begin
    mended = origin_fields_i;
    for (n = 0; n < FIELDS; n = n + 1) begin
      if (origin_field_i == n[1:0]) mended[n*ATOM+:ATOM] = detour_value_o;
      if (mended[(n+1)*ATOM-1]) mended[(n+1)*ATOM-3] = 1'b1;
    end
  end

  wire [ADDRESS-1:0] origin = origin_i[TAG+:ADDRESS];
  wire writes = rewrite_i || updates_i || fills_i || mends || frees || defers || claims_o;
  assign next_write_address_o = rewrite_i ? rewrite_address_i : mends ? origin : address_o;

  reg [NODE-1:0] node;
  always @* begin
    node = {VALUE, {(NODE - 3) {1'b0}}};
    if (rewrite_i) {node[NODE-1-:HEADER], node[ATOM-1:0]} = {rewrite_header_i, rewrite_atom_i};
    else if (fills_i) node = {fill_header_i, node_i[FIELDS*ATOM-1:0]};
    else if (updates_i && has_fields_i) node = {DATA, value_i[TAG-1:0], node_i[FIELDS*ATOM-1:0]};
    else if (updates_i) node[ATOM-1:0] = value_i;
    else if (mends) node = {DATA, origin_i[TAG-1:0], mended};
    else if (consumes_i || !needed_i) node[NODE-1-:3] = HOLE;
    else if (top_updates_i) node[ATOM-1:0] = pointer(SHARED_THUNK, top_update_i, {TAG{1'b0}});
    else node[NODE-1-:HEADER] = {HOLE, hint};
  end

  always @(posedge clk_i) if (step_i) begin
    detour_q <= !rst_i && detour_o && wait_i;
    write_o <= !rst_i && writes;
    frees_o <= frees;
    write_address_o <= next_write_address_o;
    write_node_o <= node;
  end
endmodule
