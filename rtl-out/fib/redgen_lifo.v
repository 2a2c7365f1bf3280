// Written by redgen. It is yours to use, change and share, on any terms.
// A stack of addresses that can push and pop in every cycle. Doing both replaces the top.
//
// The top is a register, and the RAM's output is always the entry below it.
module redgen_lifo #(
    parameter WIDTH = 1,
    parameter DEPTH = 2,
    parameter INDEX = 1
) (
    input  wire             clk_i,
    input  wire             rst_i,
    input  wire             push_i,
    input  wire [WIDTH-1:0] data_i,
    input  wire             pop_i,
    // The top after this cycle's push and pop, and the count before them.
    output wire [WIDTH-1:0] top_o,
    output reg  [  INDEX:0] count_o
);
  (* ram_style = "block" *)
  reg [WIDTH-1:0] words[0:DEPTH-1];
  reg [WIDTH-1:0] top_q;
  reg [WIDTH-1:0] second_q;

  wire grows = push_i && !pop_i;
  wire shrinks = pop_i && !push_i;
  wire [INDEX:0] more = count_o + 1'b1;
  wire [INDEX:0] fewer = count_o - 1'b1;
  wire [INDEX-1:0] fewer_still = fewer[INDEX-1:0] - 1'b1;
  wire [INDEX-1:0] second = grows ? count_o[INDEX-1:0] : shrinks ? fewer_still : fewer[INDEX-1:0];

  assign top_o = push_i ? data_i : pop_i ? second_q : top_q;

  always @(posedge clk_i) begin
    top_q <= top_o;
    if (rst_i) count_o <= {(INDEX + 1) {1'b0}};
    else if (grows) count_o <= more;
    else if (shrinks) count_o <= fewer;
  end

  always @(posedge clk_i) begin
    if (grows) begin
      words[second] <= top_q;
      second_q <= top_q;
    end else begin
      second_q <= words[second];
    end
  end
endmodule
