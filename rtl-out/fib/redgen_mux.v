// Written by redgen. It is yours to use, change and share, on any terms.
// Chooses one of two, four or eight words.
//
// Most of the core's logic is these. They are a module so that a device's flow can put the
// multiplexers of its logic cells in their place, which synthesis does not find by itself.
module redgen_mux #(
    parameter WIDTH  = 1,
    parameter SELECT = 2
) (
    input  wire [         SELECT-1:0] select_i,
    input  wire [2**SELECT*WIDTH-1:0] words_i,
    output wire [          WIDTH-1:0] word_o
);
  wire [WIDTH-1:0] words[0:2**SELECT-1];

  genvar n;
  generate
    for (n = 0; n < 2 ** SELECT; n = n + 1) begin : g_word
      assign words[n] = words_i[n*WIDTH+:WIDTH];
    end
  endgenerate

  assign word_o = words[select_i];
endmodule
