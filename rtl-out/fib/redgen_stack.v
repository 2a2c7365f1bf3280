// Written by redgen. It is yours to use, change and share, on any terms.
// The stack. A whole frame is pushed or popped in a cycle, with every atom of the top one in view.
//
// The top is a register, and the RAM's output is always the frame below it. Counting from 0 at the
// bottom, frame n is at address n + 1.
module redgen_stack #(
    parameter ORDER  = 1,
    parameter ANSWER = 1,
    parameter FRAMES = 2048,
    parameter INDEX  = 11,
    parameter DEPTH  = 12,
    parameter WIDTH  = 219,
    parameter SAVED  = 5,
    // A slot is an address below a bit that says whether it is valid. The low bits of a frame
    // are the slot of the thunk that it updates.
    parameter SLOT   = 14
) (
    input  wire                      clk_i,
    input  wire                      step_i,
    input  wire                      rst_i,
    input  wire [         ORDER-1:0] order_i,
    output wire [        ANSWER-1:0] answer_o,
    input  wire                      push_i,
    input  wire [         WIDTH-1:0] frame_i,
    input  wire                      pop_i,
    // Before and after this cycle's push or pop.
    output reg  [         WIDTH-1:0] old_top_o,
    output wire [         WIDTH-1:0] top_o,
    output reg  [         DEPTH-1:0] old_depth_o,
    output wire [         DEPTH-1:0] depth_o,
    output wire                      overflow_o,
    // Changes the low bits of `top_o` from the next cycle on.
    input  wire                      claim_i,
    input  wire [          SLOT-1:0] update_i,
    // For the collector: the pointers in the old top, and in the frame that it last asked for.
    input  wire [         INDEX-1:0] scan_address_i,
    input  wire                      scanned_i,
    output wire [(SAVED+1)*SLOT-1:0] old_top_slots_o,
    output wire [(SAVED+1)*SLOT-1:0] scanned_slots_o
);
  localparam ATOM = 35, TAG = 12, REST = WIDTH - SAVED * ATOM;

  function [(SAVED+1)*SLOT-1:0] slots(input [WIDTH-1:0] frame);
    integer n;
    begin
      for (n = 0; n < SAVED; n = n + 1) begin
        slots[n*SLOT+:SLOT] = {frame[REST+(n+1)*ATOM-1], frame[REST+n*ATOM+TAG+:SLOT-1]};
      end
      slots[SAVED*SLOT+:SLOT] = frame[SLOT-1:0];
    end
  endfunction

  wire [WIDTH-1:0] second, scanned;

  wire [DEPTH-1:0] more = old_depth_o + 1'b1;
  wire [DEPTH-1:0] fewer = old_depth_o - 1'b1;
  wire [INDEX-1:0] fewer_still = fewer[INDEX-1:0] - 1'b1;

  assign old_top_slots_o = slots(old_top_o);
  assign scanned_slots_o = slots(scanned);
  assign depth_o = push_i ? more : pop_i ? fewer : old_depth_o;
  assign overflow_o = push_i && old_depth_o == FRAMES[DEPTH-1:0];

  always @(posedge clk_i) if (step_i) begin
    old_depth_o <= rst_i ? {DEPTH{1'b0}} : depth_o;
    old_top_o <= {top_o[WIDTH-1:SLOT], claim_i ? update_i : top_o[SLOT-1:0]};
  end

  redgen_mux #(
      .WIDTH(WIDTH)
  ) u_top (
      .select_i({push_i, pop_i}),
      .words_i ({frame_i, frame_i, second, old_top_o}),
      .word_o  (top_o)
  );

  redgen_store #(
      .WIDTH       (WIDTH),
      .ATOMS       (SAVED),
      .DEPTH       (FRAMES),
      .INDEX       (INDEX),
      .SHOWS_WRITES(1),
      .CACHE       (17),
      .LINES       (2048),
      .BASE        (114688)
  ) u_frames (
      .clk_i      (clk_i),
      .step_i     (step_i),
      .rst_i      (rst_i),
      .order_i    (order_i),
      .answer_o   (answer_o),
      .a_read_i   (depth_o != {DEPTH{1'b0}}),
      .a_write_i  (push_i),
      .a_address_i(push_i ? old_depth_o[INDEX-1:0] : pop_i ? fewer_still : fewer[INDEX-1:0]),
      .a_data_i   ({old_top_o[REST-1:0], old_top_o[WIDTH-1:REST]}),
      .a_data_o   ({second[REST-1:0], second[WIDTH-1:REST]}),
      .b_address_i(scan_address_i),
      .b_wanted_i (scanned_i),
      .b_data_o   ({scanned[REST-1:0], scanned[WIDTH-1:REST]})
  );
endmodule
