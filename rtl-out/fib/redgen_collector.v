// Written by redgen. It is yours to use, change and share, on any terms.
// The collector: mark and sweep, beside the reducer.
//
// It keeps whatever was reachable when it took its snapshot of the roots, and whatever has been
// written since. The reducer waits only for the snapshot, or when it gets too far ahead.
// A slot is an address below a bit that says whether the atom is a pointer.
module redgen_collector #(
    parameter ORDER   = 1,
    parameter ANSWER  = 1,
    parameter ATOM    = 35,
    parameter ROW     = 11,
    parameter ADDRESS = ROW + 2,
    parameter TAG     = 12,
    parameter NODE    = 155,
    parameter DEPTH   = 12,
    parameter INDEX   = 11,
    parameter FIELDS  = 4,
    parameter SLOTS   = 6,
    parameter SLOT    = ADDRESS + 1
) (
    input  wire                   clk_i,
    input  wire                   step_i,
    input  wire                   rst_i,
    input  wire [      ORDER-1:0] order_i,
    output wire [     ANSWER-1:0] answer_o,
    // The reducer. Its slots and depth are those of the last cycle.
    input  wire [ SLOTS*SLOT-1:0] register_slots_i,
    input  wire [FIELDS*SLOT-1:0] field_slots_i,
    input  wire [ SLOTS*SLOT-1:0] top_slots_i,
    input  wire [      DEPTH-1:0] depth_i,
    output wire [      INDEX-1:0] scan_address_o,
    output wire                   scanned_o,
    input  wire [ SLOTS*SLOT-1:0] scanned_slots_i,
    input  wire                   moves_old_fields_i,
    input  wire                   filled_i,
    input  wire                   overwrite_i,
    input  wire [    ADDRESS-1:0] overwritten_i,
    output wire                   rewrite_o,
    output wire [    ADDRESS-1:0] rewrite_address_o,
    output wire [        TAG+2:0] rewrite_header_o,
    output wire [       ATOM-1:0] rewrite_atom_o,
    output wire                   wait_o,
    output wire                   exhausted_o,
    output wire [            2:0] phase_o,
    // The heap
    input  wire [  4*(ROW+1)-1:0] stocks_i,
    output wire [            3:0] stocked_o,
    input  wire [            3:0] busy_i,
    output wire                   peeks_o,
    output wire [    ADDRESS-1:0] peek_o,
    input  wire [       NODE-1:0] peeked_i,
    input  wire                   peeked_old_i,
    output wire                   test_o,
    output wire [    ADDRESS-1:0] test_address_o,
    input  wire                   testing_i,
    input  wire [    ADDRESS-1:0] tested_i,
    input  wire                   newly_marked_i,
    output wire                   rewind_o,
    output wire                   marking_o,
    output wire                   sweep_o,
    output wire [          ROW:0] rows_o,
    output wire                   fresh_o,
    input  wire                   swept_i
);
  localparam [2:0] PHASE_REGISTERS = 3'd2;
  localparam [2:0] PHASE_FIELDS = 3'd3;
  localparam [2:0] PHASE_TOP = 3'd4;
  localparam [2:0] PHASE_MARK = 3'd5;
  localparam [2:0] PHASE_SWEEP = 3'd7;

  wire marker_idle, phases_wait, marker_wait, shortcut_wait, marker_peeks, shortcut_peeks;
  wire visit, shortcut_starts, shortcut_busy, shortcut_ends;
  wire [ADDRESS-1:0] visited, marker_peek, shortcut_peek;
  wire [SLOT-1:0] reached;
  wire [FIELDS*SLOT-1:0] peeked_slots;

  assign wait_o = phases_wait || marker_wait || shortcut_wait;
  assign peeks_o = marker_peeks || shortcut_peeks;
  assign peek_o = shortcut_busy ? shortcut_peek : marker_peek;
  assign rewind_o = phase_o == PHASE_TOP;
  assign marking_o = phase_o >= PHASE_REGISTERS && phase_o <= PHASE_MARK;
  assign sweep_o = phase_o == PHASE_SWEEP;

  genvar n;
  generate
    for (n = 0; n < FIELDS; n = n + 1) begin : g_field
      assign peeked_slots[n*SLOT+:SLOT] = {peeked_i[(n+1)*ATOM-1], peeked_i[n*ATOM+TAG+:ADDRESS]};
    end
  endgenerate

  reg add;
  reg [SLOTS*SLOT-1:0] added;
  always @* begin
    add   = 1'b1;
    added = {(SLOTS * SLOT) {1'b0}};
    case (phase_o)
      PHASE_REGISTERS: added = register_slots_i;
      PHASE_FIELDS: added[FIELDS*SLOT-1:0] = field_slots_i;
      PHASE_TOP: {add, added} = {depth_i != {DEPTH{1'b0}}, top_slots_i};
      default: {add, added[SLOT-1:0]} = {shortcut_ends, reached};
    endcase
  end

  // Once the marker is idle, everything that could be rescued is marked already.
  reg rescues_q, moved_old_fields_q;
  always @(posedge clk_i) if (step_i) begin
    rescues_q <= !rst_i && phase_o == PHASE_MARK && !marker_idle;
    moved_old_fields_q <= moves_old_fields_i;
  end

  redgen_phases u_phases (
      .clk_i      (clk_i),
      .step_i     (step_i),
      .rst_i      (rst_i),
      .stocks_i   (stocks_i),
      .marked_i   (marker_idle),
      .swept_i    (swept_i),
      .phase_o    (phase_o),
      .rows_o     (rows_o),
      .fresh_o    (fresh_o),
      .stocked_o  (stocked_o),
      .wait_o     (phases_wait),
      .exhausted_o(exhausted_o)
  );

  redgen_marker u_marker (
      .clk_i            (clk_i),
      .step_i           (step_i),
      .rst_i            (rst_i),
      .order_i          (order_i),
      .answer_o         (answer_o),
      .add_i            (add),
      .added_i          (added),
      .rescue_i         (rescues_q && (moved_old_fields_q || filled_i)),
      .rescued_i        (field_slots_i),
      .snapshot_i       (rewind_o),
      .depth_i          (depth_i),
      .scan_address_o   (scan_address_o),
      .scanned_o        (scanned_o),
      .scanned_i        (scanned_slots_i),
      .peeks_o          (marker_peeks),
      .peek_o           (marker_peek),
      .can_peek_i       (!busy_i[marker_peek[1:0]]),
      .peeked_i         (peeked_slots),
      .peeked_old_i     (peeked_old_i),
      .visit_o          (visit),
      .visited_o        (visited),
      .shortcut_starts_i(shortcut_starts),
      .shortcut_busy_i  (shortcut_busy),
      .test_o           (test_o),
      .test_address_o   (test_address_o),
      .testing_i        (testing_i),
      .tested_i         (tested_i),
      .newly_marked_i   (newly_marked_i),
      .wait_o           (marker_wait),
      .idle_o           (marker_idle)
  );

  redgen_shortcut u_shortcut (
      .clk_i            (clk_i),
      .step_i           (step_i),
      .rst_i            (rst_i),
      .node_i           (peeked_i),
      .visit_i          (visit),
      .visited_i        (visited),
      .starts_o         (shortcut_starts),
      .busy_o           (shortcut_busy),
      .peeks_o          (shortcut_peeks),
      .peek_o           (shortcut_peek),
      .can_peek_i       (!busy_i[shortcut_peek[1:0]]),
      .overwrite_i      (overwrite_i),
      .overwritten_i    (overwritten_i),
      .wait_o           (shortcut_wait),
      .ends_o           (shortcut_ends),
      .reached_o        (reached),
      .rewrite_o        (rewrite_o),
      .rewrite_address_o(rewrite_address_o),
      .rewrite_header_o (rewrite_header_o),
      .rewrite_atom_o   (rewrite_atom_o)
  );
endmodule
