// Written by redgen. It is yours to use, change and share, on any terms.
// One bank of the heap: its nodes, their ages and marks, its free list and its sweeper.
//
// The fetch has a port to itself. The other port takes the reducer's write if there is one, and
// is the collector's if not.
module redgen_bank #(
    parameter ORDER  = 1,
    parameter ANSWER = 1,
    parameter BANK   = 0,
    parameter NODE   = 155,
    parameter ROWS   = 2048,
    parameter ROW    = 11,
    // Marks in an entry of their store.
    parameter MARKS  = 1
) (
    input  wire              clk_i,
    input  wire              step_i,
    input  wire              rst_i,
    input  wire [ ORDER-1:0] order_i,
    output wire [ANSWER-1:0] answer_o,
    input  wire [   ROW-1:0] fetch_row_i,
    input  wire              fetched_i,
    output wire [  NODE-1:0] fetched_o,
    output wire              fetched_old_o,
    // A write either takes the top of the free list, or adds to it, or leaves it alone.
    input  wire              write_i,
    input  wire              takes_i,
    input  wire              frees_i,
    input  wire [   ROW-1:0] write_row_i,
    input  wire [  NODE-1:0] write_node_i,
    output wire [   ROW-1:0] free_row_o,
    output wire [     ROW:0] stock_o,
    input  wire              peek_i,
    input  wire [   ROW-1:0] peek_row_i,
    output wire [  NODE-1:0] peeked_o,
    output wire              peeked_old_o,
    // A mark is read in one cycle, and may be set in the next.
    input  wire [   ROW-1:0] test_row_i,
    output wire              marked_o,
    input  wire              mark_i,
    input  wire              rewind_i,
    input  wire              marking_i,
    input  wire              sweep_i,
    input  wire [     ROW:0] rows_i,
    // The nodes that are being swept have never been used, whatever the RAMs hold.
    input  wire              fresh_i,
    output wire              swept_o
);
  // A new node was written since the collection began, and has not been swept yet.
  localparam [1:0] FREE = 2'd0, OLD = 2'd1, NEW = 2'd2;

  reg [ROW:0] unswept_q;
  wire [ROW-1:0] sweep_row = unswept_q[ROW-1:0];
  wire sweeps = sweep_i && !swept_o && !write_i;
  wire [ROW:0] unswept_d = sweeps ? unswept_q + 1'b1 : unswept_q;
  assign swept_o = unswept_q == rows_i;

  wire [ROW-1:0] row = write_i ? write_row_i : sweep_i ? sweep_row : peek_row_i;
  wire [1:0] written_age = frees_i ? FREE : {1'b0, write_row_i} < unswept_q ? OLD : NEW;

  // If the reducer wrote the node that the sweeper was reading, the RAM's output is nonsense.
  reg overtaken_q;
  reg [1:0] written_age_q;
  wire [1:0] fetched_age, peeked_age;
  wire [1:0] age = overtaken_q ? written_age_q : fetched_age;
  wire dead = fresh_i || (age == OLD && !marked_o);

  always @(posedge clk_i) if (step_i) begin
    unswept_q <= rst_i || rewind_i ? {(ROW + 1) {1'b0}} : unswept_d;
    overtaken_q <= write_i && write_row_i == sweep_row;
    written_age_q <= written_age;
  end

  wire examines = sweeps && !fresh_i;
  wire [ANSWER-1:0] nodes_answer, ages_answer, marks_answer, free_answer;
  assign answer_o = nodes_answer | ages_answer | marks_answer | free_answer;

  redgen_store #(
      .WIDTH(NODE),
      .ATOMS(4),
      .DEPTH(ROWS),
      .INDEX(ROW),
      .CACHE(0 + BANK),
      .LINES(2048),
      .BASE (0),
      .COPY (BANK)
  ) u_nodes (
      .clk_i      (clk_i),
      .step_i     (step_i),
      .rst_i      (rst_i),
      .order_i    (order_i),
      .answer_o   (nodes_answer),
      .a_read_i   (peek_i),
      .a_write_i  (write_i),
      .a_address_i(row),
      .a_data_i   (write_node_i),
      .a_data_o   (peeked_o),
      .b_address_i(fetch_row_i),
      .b_wanted_i (fetched_i),
      .b_data_o   (fetched_o)
  );

  redgen_store #(
      .WIDTH(2),
      .DEPTH(ROWS),
      .INDEX(ROW),
      .CACHE(4 + BANK),
      .LINES(2048),
      .BASE (81920),
      .COPY (BANK)
  ) u_ages (
      .clk_i      (clk_i),
      .step_i     (step_i),
      .rst_i      (rst_i),
      .order_i    (order_i),
      .answer_o   (ages_answer),
      .a_read_i   (peek_i),
      .a_write_i  (write_i || (sweeps && (dead || age == NEW))),
      .a_address_i(row),
      .a_data_i   (write_i ? written_age : dead ? FREE : OLD),
      .a_data_o   (peeked_age),
      .b_address_i(marking_i ? fetch_row_i : unswept_d[ROW-1:0]),
      .b_wanted_i ((marking_i && fetched_i) || examines),
      .b_data_o   (fetched_age)
  );

  assign fetched_old_o = fetched_age == OLD;
  assign peeked_old_o  = peeked_age == OLD;

  // A mark is changed by writing back the entry that was read in the last cycle.
  localparam PLACE = $clog2(MARKS), ENTRY = ROW - PLACE;
  localparam [MARKS-1:0] FIRST = 1;
  wire [ROW-1:0] read_row = marking_i ? test_row_i : unswept_d[ROW-1:0];
  wire [MARKS-1:0] stored_marks, unused_marks;
  reg [MARKS-1:0] written_marks_q;
  reg [ROW-1:0] read_row_q;
  reg rewritten_q;

  wire [MARKS-1:0] marks = rewritten_q ? written_marks_q : stored_marks;
  wire [MARKS-1:0] place = FIRST << (read_row_q & (MARKS[ROW-1:0] - 1'b1));
  wire [MARKS-1:0] unmarked = fresh_i ? {MARKS{1'b0}} : marks & ~place;
  wire [MARKS-1:0] written_marks = mark_i ? marks | place : unmarked;
  wire changes_mark = (mark_i && !marked_o) || (sweeps && (fresh_i || marked_o));

  assign marked_o = (marks & place) != {MARKS{1'b0}};

  always @(posedge clk_i) if (step_i) begin
    read_row_q <= rst_i ? {ROW{1'b0}} : read_row;
    written_marks_q <= written_marks;
    rewritten_q <= changes_mark && read_row[PLACE+:ENTRY] == read_row_q[PLACE+:ENTRY];
  end

  redgen_store #(
      .WIDTH(MARKS),
      .DEPTH((ROWS + MARKS - 1) / MARKS),
      .INDEX(ENTRY),
      .CACHE(8 + BANK),
      .LINES(2048),
      .BASE (90112),
      .COPY (BANK)
  ) u_marks (
      .clk_i      (clk_i),
      .step_i     (step_i),
      .rst_i      (rst_i),
      .order_i    (order_i),
      .answer_o   (marks_answer),
      .a_read_i   (1'b0),
      .a_write_i  (changes_mark),
      .a_address_i(read_row_q[PLACE+:ENTRY]),
      .a_data_i   (written_marks),
      .a_data_o   (unused_marks),
      .b_address_i(read_row[PLACE+:ENTRY]),
      .b_wanted_i (mark_i || examines),
      .b_data_o   (stored_marks)
  );

  redgen_lifo #(
      .WIDTH(ROW),
      .DEPTH(ROWS),
      .INDEX(ROW),
      .CACHE(12 + BANK),
      .LINES(2048),
      .BASE (98304),
      .COPY (BANK)
  ) u_free (
      .clk_i   (clk_i),
      .step_i  (step_i),
      .rst_i   (rst_i),
      .order_i (order_i),
      .answer_o(free_answer),
      .push_i  (frees_i || (sweeps && dead)),
      .data_i  (row),
      .pop_i   (takes_i),
      .top_o   (free_row_o),
      .count_o (stock_o)
  );
endmodule
