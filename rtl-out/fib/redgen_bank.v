// Written by redgen. It is yours to use, change and share, on any terms.
// One bank of the heap: its nodes, their ages and marks, its free list and its sweeper.
//
// The fetch has a port to itself. The other port takes the reducer's write if there is one, and
// is the collector's if not.
module redgen_bank #(
    parameter NODE = 155,
    parameter ROWS = 2048,
    parameter ROW  = 11
) (
    input  wire            clk_i,
    input  wire            rst_i,
    input  wire [ ROW-1:0] fetch_row_i,
    output wire [NODE-1:0] fetched_o,
    output wire            fetched_old_o,
    // A write either takes the top of the free list, or adds to it, or leaves it alone.
    input  wire            write_i,
    input  wire            takes_i,
    input  wire            frees_i,
    input  wire [ ROW-1:0] write_row_i,
    input  wire [NODE-1:0] write_node_i,
    output wire [ ROW-1:0] free_row_o,
    output wire [   ROW:0] stock_o,
    input  wire [ ROW-1:0] peek_row_i,
    output wire [NODE-1:0] peeked_o,
    output wire            peeked_old_o,
    // A mark is read in one cycle, and may be set in the next.
    input  wire [ ROW-1:0] test_row_i,
    output wire            marked_o,
    input  wire            mark_i,
    input  wire [ ROW-1:0] mark_row_i,
    input  wire            rewind_i,
    input  wire            marking_i,
    input  wire            sweep_i,
    // Every node is garbage, whatever the RAMs hold.
    input  wire            first_sweep_i,
    output wire            swept_o
);
  // A new node was written since the collection began, and has not been swept yet.
  localparam [1:0] FREE = 2'd0, OLD = 2'd1, NEW = 2'd2;

  reg [ROW:0] unswept_q;
  wire [ROW-1:0] sweep_row = unswept_q[ROW-1:0];
  wire sweeps = sweep_i && !swept_o && !write_i;
  wire [ROW:0] unswept_d = sweeps ? unswept_q + 1'b1 : unswept_q;
  assign swept_o = unswept_q == ROWS[ROW:0];

  wire [ROW-1:0] row = write_i ? write_row_i : sweep_i ? sweep_row : peek_row_i;
  wire [1:0] written_age = frees_i ? FREE : {1'b0, write_row_i} < unswept_q ? OLD : NEW;

  // If the reducer wrote the node that the sweeper was reading, the RAM's output is nonsense.
  reg overtaken_q;
  reg [1:0] written_age_q;
  wire [1:0] fetched_age, peeked_age;
  wire [1:0] age = overtaken_q ? written_age_q : fetched_age;
  wire dead = first_sweep_i || (age == OLD && !marked_o);

  always @(posedge clk_i) begin
    unswept_q <= rst_i || rewind_i ? {(ROW + 1) {1'b0}} : unswept_d;
    overtaken_q <= write_i && write_row_i == sweep_row;
    written_age_q <= written_age;
  end

  redgen_sliced_ram #(
      .ATOMS(4),
      .REST (15),
      .DEPTH(ROWS),
      .INDEX(ROW)
  ) u_nodes (
      .clk_i      (clk_i),
      .a_write_i  (write_i),
      .a_address_i(row),
      .a_data_i   (write_node_i),
      .a_data_o   (peeked_o),
      .b_address_i(fetch_row_i),
      .b_data_o   (fetched_o)
  );

  redgen_ram #(
      .WIDTH(2),
      .DEPTH(ROWS),
      .INDEX(ROW)
  ) u_ages (
      .clk_i      (clk_i),
      .a_write_i  (write_i || sweeps),
      .a_address_i(row),
      .a_data_i   (write_i ? written_age : dead || age == FREE ? FREE : OLD),
      .a_data_o   (peeked_age),
      .b_address_i(marking_i ? fetch_row_i : unswept_d[ROW-1:0]),
      .b_data_o   (fetched_age)
  );

  assign fetched_old_o = fetched_age == OLD;
  assign peeked_old_o  = peeked_age == OLD;

  (* no_rw_check, ram_style = "block" *)
  reg marks[0:ROWS-1];
  wire [ROW-1:0] read_row = marking_i ? test_row_i : unswept_d[ROW-1:0];
  wire [ROW-1:0] changed_row = sweep_i ? sweep_row : mark_row_i;
  reg mark_q, just_marked_q;

  always @(posedge clk_i) begin
    if (mark_i || sweeps) marks[changed_row] <= mark_i;
    mark_q <= marks[read_row];
    just_marked_q <= mark_i && mark_row_i == read_row;
  end

  assign marked_o = just_marked_q || mark_q;

  redgen_lifo #(
      .WIDTH(ROW),
      .DEPTH(ROWS),
      .INDEX(ROW)
  ) u_free (
      .clk_i  (clk_i),
      .rst_i  (rst_i),
      .push_i (frees_i || (sweeps && dead)),
      .data_i (row),
      .pop_i  (takes_i),
      .top_o  (free_row_o),
      .count_o(stock_o)
  );
endmodule
