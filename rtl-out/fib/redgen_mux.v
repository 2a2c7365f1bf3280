// Written by redgen. It is yours to use, change and share, on any terms.
// Chooses one of four or eight words.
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
  function [WIDTH-1:0] one_of_four(input [1:0] select, input [4*WIDTH-1:0] words);
    one_of_four = select[1] ? (select[0] ? words[3*WIDTH+:WIDTH] : words[2*WIDTH+:WIDTH])
                            : (select[0] ? words[WIDTH+:WIDTH] : words[0+:WIDTH]);
  endfunction

  generate
    if (SELECT == 2) begin : g_four
      assign word_o = one_of_four(select_i, words_i);
    end else begin : g_eight
      assign word_o = select_i[2] ? one_of_four(select_i[1:0], words_i[4*WIDTH+:4*WIDTH])
                                  : one_of_four(select_i[1:0], words_i[0+:4*WIDTH]);
    end
  endgenerate
endmodule
