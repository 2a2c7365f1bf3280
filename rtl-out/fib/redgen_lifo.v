// Written by redgen. It is yours to use, change and share, on any terms.
// A stack of addresses that can push and pop in every cycle. Doing both replaces the top.
//
// The top is a register, and the RAM's output is always the entry below it.
module redgen_lifo #(
    parameter ORDER  = 1,
    parameter ANSWER = 1,
    parameter WIDTH  = 1,
    parameter DEPTH  = 2,
    parameter INDEX  = 1,
    // As for redgen_store.
    parameter CACHE  = 0,
    parameter LINES  = 2,
    parameter BASE   = 0,
    parameter COPY   = 0
) (
    input  wire              clk_i,
    input  wire              step_i,
    input  wire              rst_i,
    input  wire [ ORDER-1:0] order_i,
    output wire [ANSWER-1:0] answer_o,
    input  wire              push_i,
    input  wire [ WIDTH-1:0] data_i,
    input  wire              pop_i,
    // The top after this cycle's push and pop, and the count before them.
    output wire [ WIDTH-1:0] top_o,
    output reg  [   INDEX:0] count_o
);
  reg [WIDTH-1:0] top_q;
  wire [WIDTH-1:0] second, unused_data;

  wire grows = push_i && !pop_i;
  wire shrinks = pop_i && !push_i;
  wire [INDEX:0] more = count_o + 1'b1;
  wire [INDEX:0] fewer = count_o - 1'b1;
  wire [INDEX:0] fewer_still = fewer - 1'b1;
  // Negative if the stack is empty.
  wire [INDEX:0] address = grows ? count_o : shrinks ? fewer_still : fewer;

  assign top_o = push_i ? data_i : pop_i ? second : top_q;

  always @(posedge clk_i) if (step_i) begin
    top_q <= top_o;
    if (rst_i) count_o <= {(INDEX + 1) {1'b0}};
    else if (grows) count_o <= more;
    else if (shrinks) count_o <= fewer;
  end

  redgen_store #(
      .WIDTH       (WIDTH),
      .DEPTH       (DEPTH),
      .INDEX       (INDEX),
      .SHOWS_WRITES(1),
      .HAS_B       (0),
      .CACHE       (CACHE),
      .LINES       (LINES),
      .BASE        (BASE),
      .COPY        (COPY)
  ) u_entries (
      .clk_i      (clk_i),
      .step_i     (step_i),
      .rst_i      (rst_i),
      .order_i    (order_i),
      .answer_o   (answer_o),
      .a_read_i   (!address[INDEX]),
      .a_write_i  (grows),
      .a_address_i(address[INDEX-1:0]),
      .a_data_i   (top_q),
      .a_data_o   (second),
      .b_address_i({INDEX{1'b0}}),
      .b_wanted_i (1'b0),
      .b_data_o   (unused_data)
  );
endmodule
