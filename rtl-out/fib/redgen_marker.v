// Written by redgen. It is yours to use, change and share, on any terms.
// The marker: a loop of four stages, through which one pointer can pass each cycle.
//
// A pointer is picked from a queue. Its mark is tested and set, and if that is news it goes on the
// grey stack. From there its node is read, and the node's pointers join the queue.
module redgen_marker #(
    parameter ORDER   = 1,
    parameter ANSWER  = 1,
    parameter NODES   = 8192,
    parameter ADDRESS = 13,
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
    // Pointers that the collector hands in, in cycles in which the marker has read nothing.
    input  wire                   add_i,
    input  wire [ SLOTS*SLOT-1:0] added_i,
    // Pointers that the reducer has taken out of an old node.
    input  wire                   rescue_i,
    input  wire [FIELDS*SLOT-1:0] rescued_i,
    // Frames are scanned from just below the top downward.
    input  wire                   snapshot_i,
    input  wire [      DEPTH-1:0] depth_i,
    output wire [      INDEX-1:0] scan_address_o,
    output wire                   scanned_o,
    input  wire [ SLOTS*SLOT-1:0] scanned_i,
    output wire                   peeks_o,
    output wire [    ADDRESS-1:0] peek_o,
    input  wire                   can_peek_i,
    input  wire [FIELDS*SLOT-1:0] peeked_i,
    input  wire                   peeked_old_i,
    // The shortcut may take a node over, and has the heap's port while it is busy.
    output wire                   visit_o,
    output reg  [    ADDRESS-1:0] visited_o,
    input  wire                   shortcut_starts_i,
    input  wire                   shortcut_busy_i,
    output wire                   test_o,
    output wire [    ADDRESS-1:0] test_address_o,
    input  wire                   testing_i,
    input  wire [    ADDRESS-1:0] tested_i,
    input  wire                   newly_marked_i,
    output wire                   wait_o,
    output wire                   idle_o
);
  reg [DEPTH-1:0] unscanned_q;
  // A read whose data comes in this cycle; and a node that came while the shortcut was busy.
  reg frame_q, node_q, retry_q;
  reg [ADDRESS-1:0] grey_q;
  wire [ADDRESS-1:0] grey_d, found_address, rescued_address;
  wire [ADDRESS:0] greys;
  wire found_busy, found_valid, rescued_busy, rescued_valid;

  wire frames_left = unscanned_q != {DEPTH{1'b0}};
  wire any_grey = greys != {(ADDRESS + 1) {1'b0}};
  wire reads_frame = !found_busy && frames_left;
  wire wants_node = !found_busy && !frames_left && !shortcut_busy_i && (retry_q || any_grey);
  wire reads_node = wants_node && can_peek_i;
  wire [SLOTS*SLOT-1:0] peeked = {{((SLOTS - FIELDS) * SLOT) {1'b0}}, peeked_i};

  assign scan_address_o = unscanned_q[INDEX-1:0];
  assign scanned_o = frame_q;
  assign peeks_o = reads_node;
  assign peek_o = retry_q ? visited_o : grey_q;
  assign visit_o = node_q && !shortcut_busy_i && peeked_old_i;
  assign test_o = rescued_valid || found_valid;
  assign test_address_o = rescued_valid ? rescued_address : found_address;
  // The depth is a cycle old, and a frame may have been popped since.
  assign wait_o = (frames_left && depth_i - 1'b1 <= unscanned_q) || rescued_busy;
  assign idle_o = !(any_grey || test_o || rescue_i || testing_i || frame_q || node_q || retry_q
                    || shortcut_busy_i || frames_left);

  always @(posedge clk_i) if (step_i) begin
    grey_q <= grey_d;
    if (reads_node) visited_o <= peek_o;
    if (rst_i) begin
      unscanned_q <= {DEPTH{1'b0}};
      {frame_q, node_q, retry_q} <= 3'b000;
    end else begin
      if (snapshot_i && depth_i != {DEPTH{1'b0}}) unscanned_q <= depth_i - 1'b1;
      else if (reads_frame) unscanned_q <= unscanned_q - 1'b1;
      frame_q <= reads_frame;
      node_q  <= reads_node;
      retry_q <= (node_q && shortcut_busy_i) || (retry_q && !reads_node);
    end
  end

  redgen_queue #(
      .SLOTS(SLOTS)
  ) u_found (
      .clk_i    (clk_i),
      .step_i   (step_i),
      .rst_i    (rst_i),
      .push_i   (add_i || frame_q || (visit_o && !shortcut_starts_i)),
      .set_i    (add_i ? added_i : frame_q ? scanned_i : peeked),
      .busy_o   (found_busy),
      .valid_o  (found_valid),
      .address_o(found_address),
      .take_i   (!rescued_valid)
  );

  redgen_queue #(
      .SLOTS(FIELDS)
  ) u_rescued (
      .clk_i    (clk_i),
      .step_i   (step_i),
      .rst_i    (rst_i),
      .push_i   (rescue_i),
      .set_i    (rescued_i),
      .busy_o   (rescued_busy),
      .valid_o  (rescued_valid),
      .address_o(rescued_address),
      .take_i   (1'b1)
  );

  // A node is marked once, so this never overflows.
  redgen_lifo #(
      .WIDTH(ADDRESS),
      .DEPTH(NODES),
      .INDEX(ADDRESS),
      .CACHE(16),
      .LINES(8192),
      .BASE (106496)
  ) u_grey (
      .clk_i   (clk_i),
      .step_i  (step_i),
      .rst_i   (rst_i),
      .order_i (order_i),
      .answer_o(answer_o),
      .push_i  (newly_marked_i),
      .data_i  (tested_i),
      .pop_i   (reads_node && !retry_q),
      .top_o   (grey_d),
      .count_o (greys)
  );
endmodule
