// Written by redgen. It is yours to use, change and share, on any terms.
// A queue that takes pointers a set at a time, and gives them one at a time.
// A slot of a set is an address below a bit that says whether it is a pointer.
module redgen_queue #(
    parameter SLOTS   = 1,
    parameter ADDRESS = 13,
    parameter SLOT    = ADDRESS + 1,
    parameter INDEX   = 4
) (
    input  wire                  clk_i,
    input  wire                  step_i,
    input  wire                  rst_i,
    input  wire                  push_i,
    input  wire [SLOTS*SLOT-1:0] set_i,
    // Half full. What is already on its way still fits.
    output wire                  busy_o,
    output wire                  valid_o,
    output reg  [   ADDRESS-1:0] address_o,
    input  wire                  take_i
);
  reg [SLOTS*SLOT-1:0] sets[0:2**INDEX-1];
  reg [INDEX-1:0] head_q, tail_q, count_q;
  reg [SLOTS-1:0] taken_q;

  wire [SLOTS*SLOT-1:0] head = sets[head_q];
  reg [SLOTS-1:0] offered, left, first;
  integer n;

  always @* begin
    address_o = head[(SLOTS-1)*SLOT+:ADDRESS];
    first = {SLOTS{1'b0}};
    for (n = SLOTS - 1; n >= 0; n = n - 1) begin
      left[n] = head[n*SLOT+ADDRESS] && !taken_q[n];
      if (left[n]) begin
        address_o = head[n*SLOT+:ADDRESS];
        first = {{(SLOTS - 1) {1'b0}}, 1'b1} << n;
      end
    end
  end

  integer slot;
  always @* for (slot = 0; slot < SLOTS; slot = slot + 1) offered[slot] = set_i[slot*SLOT+ADDRESS];

  wire pushes = push_i && offered != {SLOTS{1'b0}};
  wire takes = take_i && valid_o;
  wire pops = takes && left == first;

  assign busy_o  = count_q[INDEX-1];
  assign valid_o = count_q != {INDEX{1'b0}};

  // The tail is never in use, so it can be written before it is known whether the set counts.
  always @(posedge clk_i) if (step_i) sets[tail_q] <= set_i;

  always @(posedge clk_i) if (step_i) begin
    if (rst_i) begin
      {head_q, tail_q, count_q} <= {(3 * INDEX) {1'b0}};
      taken_q <= {SLOTS{1'b0}};
    end else begin
      if (pushes) tail_q <= tail_q + 1'b1;
      if (pops) head_q <= head_q + 1'b1;
      if (pushes != pops) count_q <= pushes ? count_q + 1'b1 : count_q - 1'b1;
      if (takes) taken_q <= pops ? {SLOTS{1'b0}} : taken_q | first;
    end
  end
endmodule
