// Written by redgen. It is yours to use, change and share, on any terms.
// A block RAM with two ports, each of which holds its output unless it is enabled. Port A reads or
// writes, and shows what it wrote. Port B reads, and gets nonsense from a word
// that port A writes in the same cycle.
module redgen_ram #(
    parameter WIDTH = 1,
    parameter DEPTH = 2,
    parameter INDEX = 1,
    parameter FILE  = ""
) (
    input  wire             clk_i,
    input  wire             a_enable_i,
    input  wire             a_write_i,
    input  wire [INDEX-1:0] a_address_i,
    input  wire [WIDTH-1:0] a_data_i,
    output reg  [WIDTH-1:0] a_data_o,
    input  wire             b_enable_i,
    input  wire [INDEX-1:0] b_address_i,
    output wire [WIDTH-1:0] b_data_o
);
  (* no_rw_check, ram_style = "block" *)
  reg [WIDTH-1:0] words[0:DEPTH-1];
  reg [WIDTH-1:0] b_data_q;

  generate
    if (FILE != "") begin : g_load
      initial $readmemh(FILE, words);
    end
  endgenerate

  always @(posedge clk_i) if (a_enable_i) begin
    if (a_write_i) words[a_address_i] <= a_data_i;
    a_data_o <= a_write_i ? a_data_i : words[a_address_i];
  end

  wire collides = a_enable_i && a_write_i && a_address_i == b_address_i;
  assign b_data_o = b_data_q;

  always @(posedge clk_i) if (b_enable_i) begin
    b_data_q <= words[b_address_i];
`ifndef SYNTHESIS
    if (collides) b_data_q <= {WIDTH{1'bx}};
`endif
  end
endmodule
