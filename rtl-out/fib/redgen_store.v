// Written by redgen. It is yours to use, change and share, on any terms.
// One of the memories of heap and stack. Its ports are those of a redgen_ram, but only a read that
// is said to be wanted need give the right data.
module redgen_store #(
    parameter ORDER        = 1,
    parameter ANSWER       = 1,
    parameter WIDTH        = 1,
    parameter ATOMS        = 0,
    parameter DEPTH        = 4,
    parameter INDEX        = 2,
    // Port A shows what it has written. If not, its output means nothing after a write.
    parameter SHOWS_WRITES = 0,
    parameter HAS_B        = 1,
    // For an external heap: the cache's number and size, and the first word of this kind of store.
    parameter CACHE        = 0,
    parameter LINES        = 2,
    parameter BASE         = 0,
    parameter COPY         = 0
) (
    input  wire              clk_i,
    input  wire              step_i,
    input  wire              rst_i,
    input  wire [ ORDER-1:0] order_i,
    output wire [ANSWER-1:0] answer_o,
    input  wire              a_read_i,
    input  wire              a_write_i,
    input  wire [ INDEX-1:0] a_address_i,
    input  wire [ WIDTH-1:0] a_data_i,
    output wire [ WIDTH-1:0] a_data_o,
    input  wire [ INDEX-1:0] b_address_i,
    // A cycle after the address, along with the data.
    input  wire              b_wanted_i,
    output wire [ WIDTH-1:0] b_data_o
);
  localparam REST = WIDTH - ATOMS * 35;
  // All of it is on the chip, so it has nothing to do with a pager.
  localparam UNUSED = SHOWS_WRITES + HAS_B + CACHE + LINES + BASE + COPY;
  wire unused = &{rst_i, order_i, a_read_i, b_wanted_i, UNUSED == 0};
  assign answer_o = {ANSWER{1'b0}};

  redgen_sliced_ram #(
      .REST (REST),
      .ATOMS(ATOMS),
      .DEPTH(DEPTH),
      .INDEX(INDEX)
  ) u_entries (
      .clk_i      (clk_i),
      .a_enable_i (step_i),
      .a_write_i  (a_write_i),
      .a_address_i(a_address_i),
      .a_data_i   (a_data_i),
      .a_data_o   (a_data_o),
      .b_enable_i (step_i),
      .b_address_i(b_address_i),
      .b_data_o   (b_data_o)
  );
endmodule
