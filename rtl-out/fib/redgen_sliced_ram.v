// Written by redgen. It is yours to use, change and share, on any terms.
// A redgen_ram whose words may have several atoms in their low bits.
//
// Synthesis cuts a wide RAM into blocks of neighbouring bits. This stores the same bit of each atom
// side by side, so that a block lies beside one slice of the datapath and its wires stay short.
module redgen_sliced_ram #(
    parameter DEPTH = 2,
    parameter INDEX = 1,
    parameter ATOM  = 35,
    parameter ATOMS = 0,
    parameter REST  = 1,
    parameter WIDTH = REST + ATOMS * ATOM
) (
    input  wire             clk_i,
    input  wire             a_enable_i,
    input  wire             a_write_i,
    input  wire [INDEX-1:0] a_address_i,
    input  wire [WIDTH-1:0] a_data_i,
    output wire [WIDTH-1:0] a_data_o,
    input  wire             b_enable_i,
    input  wire [INDEX-1:0] b_address_i,
    output wire [WIDTH-1:0] b_data_o
);
  wire [WIDTH-1:0] written, a_stored, b_stored;

`ifdef SYNTHESIS
  genvar n;
  generate
    for (n = 0; n < WIDTH; n = n + 1) begin : g_bit
      localparam STORED = n < ATOMS * ATOM ? n % ATOM * ATOMS + n / ATOM : n;
      assign written[STORED] = a_data_i[n];
      assign a_data_o[n] = a_stored[STORED];
      assign b_data_o[n] = b_stored[STORED];
    end
  endgenerate
`else
  // The order cannot be seen from outside, and shuffling bits would slow a simulator tenfold.
  assign {written, a_data_o, b_data_o} = {a_data_i, a_stored, b_stored};
`endif

  redgen_ram #(
      .WIDTH(WIDTH),
      .DEPTH(DEPTH),
      .INDEX(INDEX)
  ) u_ram (
      .clk_i      (clk_i),
      .a_enable_i (a_enable_i),
      .a_write_i  (a_write_i),
      .a_address_i(a_address_i),
      .a_data_i   (written),
      .a_data_o   (a_stored),
      .b_enable_i (b_enable_i),
      .b_address_i(b_address_i),
      .b_data_o   (b_stored)
  );
endmodule
