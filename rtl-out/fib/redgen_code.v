// Written by redgen. It is yours to use, change and share, on any terms.
// The code memory. Both successors of a template are fetched, and only in the next cycle does its
// outcome choose between them, which keeps tests off the path to the RAM's address.
module redgen_code #(
    parameter FILE      = "",
    parameter TEMPLATES = 2048,
    parameter TEMPLATE  = 302,
    parameter CODE      = 11
) (
    input  wire                clk_i,
    input  wire                step_i,
    input  wire                rst_i,
    input  wire                write_i,
    input  wire [    CODE-1:0] write_address_i,
    input  wire [TEMPLATE-1:0] write_data_i,
    // Where to go if this cycle takes effect, and where if not.
    input  wire [    CODE-1:0] next_i,
    input  wire [    CODE-1:0] instead_i,
    // The last cycle took effect.
    input  wire                moved_i,
    output wire [    CODE-1:0] address_o,
    output wire [TEMPLATE-1:0] word_o
);
  wire [TEMPLATE-1:0] next_word, instead_word;
  reg [CODE-1:0] next_q, instead_q;

  // The reducer waits in its first cycle, and so fetches template 0 before it runs it.
  always @(posedge clk_i) if (step_i) begin
    next_q    <= next_i;
    instead_q <= rst_i ? {CODE{1'b0}} : instead_i;
  end

  redgen_ram #(
      .WIDTH(TEMPLATE),
      .DEPTH(TEMPLATES),
      .INDEX(CODE),
      .FILE (FILE)
  ) u_words (
      .clk_i      (clk_i),
      .a_enable_i (step_i),
      .a_write_i  (write_i),
      .a_address_i(write_i ? write_address_i : instead_i),
      .a_data_i   (write_data_i),
      .a_data_o   (instead_word),
      .b_enable_i (step_i),
      .b_address_i(next_i),
      .b_data_o   (next_word)
  );

  assign address_o = moved_i ? next_q : instead_q;
  assign word_o    = moved_i ? next_word : instead_word;
endmodule
