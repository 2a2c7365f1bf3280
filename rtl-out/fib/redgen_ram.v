// Written by redgen. It is yours to use, change and share, on any terms.
// A block RAM with two ports. Port A reads or writes, and shows what it wrote. Port B reads, and
// gets nonsense from a word that port A writes in the same cycle.
module redgen_ram #(
    parameter WIDTH = 1,
    parameter DEPTH = 2,
    parameter INDEX = 1,
    parameter FILE  = ""
) (
    input  wire             clk_i,
    input  wire             a_write_i,
    input  wire [INDEX-1:0] a_address_i,
    input  wire [WIDTH-1:0] a_data_i,
    output reg  [WIDTH-1:0] a_data_o,
    input  wire [INDEX-1:0] b_address_i,
    output reg  [WIDTH-1:0] b_data_o
);
  (* no_rw_check, ram_style = "block" *)
  reg [WIDTH-1:0] words[0:DEPTH-1];

  generate
    if (FILE != "") begin : g_load
      initial $readmemh(FILE, words);
    end
  endgenerate

  always @(posedge clk_i) begin
    if (a_write_i) begin
      words[a_address_i] <= a_data_i;
      a_data_o <= a_data_i;
    end else begin
      a_data_o <= words[a_address_i];
    end
  end

  always @(posedge clk_i) begin
    b_data_o <= words[b_address_i];
`ifndef SYNTHESIS
    if (a_write_i && a_address_i == b_address_i) b_data_o <= {WIDTH{1'bx}};
`endif
  end
endmodule
