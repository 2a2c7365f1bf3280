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

    // With conditions, equal words stay known under an unknown select, as they do in hardware.
    // The core leaves reset that way.
    if (SELECT == 1) begin : g_two
      assign word_o = select_i ? words[1] : words[0];
    end else if (SELECT == 2) begin : g_four
      wire [WIDTH-1:0] low = select_i[0] ? words[1] : words[0];
      wire [WIDTH-1:0] high = select_i[0] ? words[3] : words[2];
      assign word_o = select_i[1] ? high : low;
    end else begin : g_eight
      assign word_o = words[select_i];
    end
  endgenerate
endmodule
