// Written by redgen. It is yours to use, change and share, on any terms.
// The collector's phases, the size of the heap, and the pace that the free lists allow the reducer.
module redgen_phases #(
    parameter ROW   = 11,
    parameter LEVEL = 1
) (
    input  wire                 clk_i,
    input  wire                 step_i,
    input  wire                 rst_i,
    input  wire [4*(ROW+1)-1:0] stocks_i,
    input  wire                 marked_i,
    input  wire                 swept_i,
    output reg  [          2:0] phase_o,
    output reg  [        ROW:0] rows_o,
    // The nodes that are being swept have never been used.
    output reg                  fresh_o,
    output wire [          3:0] stocked_o,
    output wire                 wait_o,
    output wire                 exhausted_o
);
  localparam [2:0] IDLE = 3'd0;
  localparam [2:0] DRAIN = 3'd1;
  localparam [2:0] TOP = 3'd4;
  localparam [2:0] MARK = 3'd5;
  localparam [2:0] SWEEP = 3'd7;
  // As the last cycle may have taken one.
  localparam [ROW:0] STOCKED = 2;
  localparam [1:0] STARVED = 2'd3;
  localparam PACE = 9;

  // A cycle needs two banks to allocate from, besides the one that it may overwrite.
  function enough(input [3:0] banks);
    enough = (&banks[1:0] && |banks[3:2]) || (|banks[1:0] && &banks[3:2]);
  endfunction

  // An external heap starts as small as its cache, and goes up a level when a sweep frees too
  // little. Each level has its rows, and thresholds for a bank's stock.
  function [4*(ROW+1)-1:0] size(input [LEVEL-1:0] level);
    case (level)
      default: size = {12'd2048, 12'd1024, 12'd0, 12'd64};
    endcase
  endfunction

  reg [LEVEL-1:0] level_q;
  reg [ROW:0] trigger_q, growth_q, reserve_q;
  wire [3:0] low, cramped, ample;

  genvar n;
  generate
    for (n = 0; n < 4; n = n + 1) begin : g_bank
      wire [ROW:0] stock = stocks_i[n*(ROW+1)+:ROW+1];
      assign low[n] = stock < trigger_q;
      assign cramped[n] = stock < growth_q;
      assign ample[n] = stock >= reserve_q;
      assign stocked_o[n] = stock >= STOCKED;
    end
  endgenerate

  reg [PACE-1:0] beat_q;
  // Sweeps that have ended since nodes became scarce.
  reg [1:0] starved_q;

  wire scarce = !enough(ample) && !fresh_o;
  // Doling out the last nodes slowly turns one long pause into many short ones.
  wire paced = scarce && beat_q != {PACE{1'b0}};
  wire grows = phase_o == SWEEP && swept_i && !fresh_o && cramped != 4'b0000;
  wire ends = phase_o == SWEEP && swept_i && !grows;

  assign wait_o = paced || !enough(stocked_o) || (phase_o >= DRAIN && phase_o <= TOP);
  assign exhausted_o = starved_q == STARVED;

  always @(posedge clk_i) if (step_i) begin
    beat_q <= beat_q + 1'b1;
    starved_q <= scarce ? starved_q + {1'b0, ends} : 2'd0;
    if (grows) level_q <= level_q + 1'b1;
    if (grows) {rows_o, trigger_q, growth_q, reserve_q} <= size(level_q + 1'b1);
    if (grows || ends) fresh_o <= grows;
    case (phase_o)
      IDLE: if (low != 4'b0000) phase_o <= DRAIN;
      MARK: if (marked_i) phase_o <= phase_o + 3'd1;
      SWEEP: if (ends) phase_o <= IDLE;
      default: phase_o <= phase_o + 3'd1;
    endcase
    if (rst_i) begin
      beat_q <= {PACE{1'b0}};
      starved_q <= 2'd0;
      level_q <= {LEVEL{1'b0}};
      {rows_o, trigger_q, growth_q, reserve_q} <= size({LEVEL{1'b0}});
      fresh_o <= 1'b1;
      phase_o <= SWEEP;
    end
  end
endmodule
