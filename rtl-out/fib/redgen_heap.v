// Written by redgen. It is yours to use, change and share, on any terms.
// The heap: four banks, chosen by the low bits of an address. Allocation steers a cycle's three
// writes to different banks, so they never wait for each other.
module redgen_heap #(
    parameter ORDER   = 1,
    parameter ANSWER  = 1,
    parameter NODE    = 155,
    parameter ROW     = 11,
    parameter ADDRESS = ROW + 2
) (
    input  wire                 clk_i,
    input  wire                 step_i,
    input  wire                 rst_i,
    input  wire [    ORDER-1:0] order_i,
    output wire [   ANSWER-1:0] answer_o,
    // The node comes in the next cycle, from the banks or from a write that they have yet to show.
    input  wire [  ADDRESS-1:0] fetch_i,
    input  wire                 fetched_i,
    output wire [     NODE-1:0] stored_o,
    output wire                 forwards_o,
    output wire [     NODE-1:0] forwarded_o,
    output wire                 fetched_old_o,
    // The node that the next cycle may overwrite. New addresses keep out of its bank.
    input  wire                 arrives_i,
    input  wire [          1:0] arrival_bank_i,
    input  wire [  ADDRESS-1:0] next_overwrite_i,
    input  wire [          3:0] stocked_i,
    output reg  [2*ADDRESS-1:0] new_addresses_o,
    // Two allocations at those addresses, and then a write to a node that exists.
    input  wire [          2:0] writes_i,
    input  wire [   3*NODE-1:0] write_nodes_i,
    input  wire [  ADDRESS-1:0] overwrite_address_i,
    input  wire                 frees_i,
    // The collector's side. A peek works unless its bank is busy.
    output wire [          3:0] busy_o,
    input  wire                 peeks_i,
    input  wire [  ADDRESS-1:0] peek_i,
    output wire [     NODE-1:0] peeked_o,
    output wire                 peeked_old_o,
    // Tests and sets a mark. The answer comes in the next cycle.
    input  wire                 test_i,
    input  wire [  ADDRESS-1:0] test_address_i,
    output reg                  testing_o,
    output reg  [  ADDRESS-1:0] tested_o,
    output wire                 newly_marked_o,
    input  wire                 rewind_i,
    input  wire                 marking_i,
    input  wire                 sweep_i,
    input  wire [        ROW:0] rows_i,
    input  wire                 fresh_i,
    output wire                 swept_o,
    output wire [4*(ROW+1)-1:0] stocks_o
);
  wire [ADDRESS-1:0] address0 = new_addresses_o[0+:ADDRESS];
  wire [ADDRESS-1:0] address1 = new_addresses_o[ADDRESS+:ADDRESS];
  wire [ADDRESS-1:0] address2 = overwrite_address_i;
  wire [NODE-1:0] node0 = write_nodes_i[0+:NODE];
  wire [NODE-1:0] node1 = write_nodes_i[NODE+:NODE];
  wire [NODE-1:0] node2 = write_nodes_i[2*NODE+:NODE];

  wire [4*NODE-1:0] fetched, peeked;
  wire [ROW-1:0] free_row[0:3];
  wire [3:0] fetched_old, peeked_old, marked, swept;
  wire [ANSWER-1:0] answers[0:3];
  reg [1:0] fetch_bank_q, peek_bank_q;

  genvar n;
  generate
    for (n = 0; n < 4; n = n + 1) begin : g_bank
      localparam [1:0] BANK = n;
      wire [2:0] mine = {address2[1:0] == BANK, address1[1:0] == BANK, address0[1:0] == BANK};
      wire [2:0] writes = writes_i & mine;
      wire [ROW-1:0] new_row = mine[0] ? address0[2+:ROW] : address1[2+:ROW];
      assign busy_o[n] = writes != 3'b000;

      redgen_bank #(
          .BANK(n)
      ) u_bank (
          .clk_i        (clk_i),
          .step_i       (step_i),
          .rst_i        (rst_i),
          .order_i      (order_i),
          .answer_o     (answers[n]),
          .fetch_row_i  (fetch_i[2+:ROW]),
          .fetched_i    (fetched_i && fetch_bank_q == BANK),
          .fetched_o    (fetched[n*NODE+:NODE]),
          .fetched_old_o(fetched_old[n]),
          .write_i      (busy_o[n]),
          .takes_i      (writes[0] || writes[1]),
          .frees_i      (writes[2] && frees_i),
          .write_row_i  (writes[2] ? address2[2+:ROW] : new_row),
          .write_node_i (writes[2] ? node2 : mine[0] ? node0 : node1),
          .free_row_o   (free_row[n]),
          .stock_o      (stocks_o[n*(ROW+1)+:ROW+1]),
          .peek_i       (peeks_i && peek_i[1:0] == BANK),
          .peek_row_i   (peek_i[2+:ROW]),
          .peeked_o     (peeked[n*NODE+:NODE]),
          .peeked_old_o (peeked_old[n]),
          .test_row_i   (test_address_i[2+:ROW]),
          .marked_o     (marked[n]),
          .mark_i       (testing_o && tested_o[1:0] == BANK),
          .rewind_i     (rewind_i),
          .marking_i    (marking_i),
          .sweep_i      (sweep_i),
          .rows_i       (rows_i),
          .fresh_i      (fresh_i),
          .swept_o      (swept[n])
      );
    end
  endgenerate

  // Allocation starts from a random bank, so that no rhythm of the program fills one alone. The
  // first address is searched for upward and the second downward, so they differ.
  reg [15:0] dice_q;
  wire [3:0] allowed = stocked_i & ~(arrives_i ? 4'b0001 << arrival_bank_i : 4'b0000);
  wire [1:0] turn0 = dice_q[1:0], turn1 = turn0 + 2'd1, turn2 = turn0 + 2'd2, turn3 = turn0 + 2'd3;
  wire [1:0] upward = allowed[turn0] ? turn0 : allowed[turn1] ? turn1 : turn2;
  wire [1:0] downward = allowed[turn3] ? turn3 : allowed[turn2] ? turn2 : turn1;

  always @(posedge clk_i) if (step_i) begin
    dice_q <= rst_i ? 16'd2 : {dice_q[14:0], ^(dice_q & 16'hb400)};
    new_addresses_o <= {free_row[downward], downward, free_row[upward], upward};
  end

  // A fetch misses the writes that reached the banks with it, and the one that is on its way.
  reg [NODE-1:0] node0_q, node1_q, node2_q;
  reg [2:0] recent_q;
  reg arrived_q;

  always @(posedge clk_i) if (step_i) begin
    fetch_bank_q <= fetch_i[1:0];
    arrived_q <= next_overwrite_i == fetch_i;
    recent_q <= writes_i & {address2 == fetch_i, address1 == fetch_i, address0 == fetch_i};
    {node0_q, node1_q, node2_q} <= {node0, node1, node2};
    peek_bank_q <= peek_i[1:0];
    testing_o <= !rst_i && test_i;
    tested_o <= test_address_i;
  end

  wire newest = writes_i[2] && arrived_q;
  assign forwards_o = newest || recent_q != 3'b000;

  redgen_mux #(
      .WIDTH(NODE)
  ) u_forward (
      .select_i(newest ? 2'd3 : recent_q[2] ? 2'd2 : {1'b0, recent_q[1]}),
      .words_i ({node2, node2_q, node1_q, node0_q}),
      .word_o  (forwarded_o)
  );

  redgen_mux #(
      .WIDTH(NODE)
  ) u_fetch (
      .select_i(fetch_bank_q),
      .words_i (fetched),
      .word_o  (stored_o)
  );

  redgen_mux #(
      .WIDTH(NODE)
  ) u_peek (
      .select_i(peek_bank_q),
      .words_i (peeked),
      .word_o  (peeked_o)
  );

  assign fetched_old_o = !forwards_o && fetched_old[fetch_bank_q];
  assign peeked_old_o = peeked_old[peek_bank_q];
  assign newly_marked_o = testing_o && !marked[tested_o[1:0]];
  assign answer_o = answers[0] | answers[1] | answers[2] | answers[3];
  assign swept_o = swept == 4'b1111;
endmodule
