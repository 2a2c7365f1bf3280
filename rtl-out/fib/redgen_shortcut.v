// Written by redgen. It is yours to use, change and share, on any terms.
// Short-cuts selector thunks and indirections, which would otherwise keep garbage alive.
//
// It follows a chain of them as far as it has been evaluated, and overwrites the first with what
// it reached. Only that is marked, so the rest of the chain can be swept.
module redgen_shortcut #(
    parameter ATOM    = 35,
    parameter ADDRESS = 13,
    parameter TAG     = 12,
    parameter HEADER  = 3 + TAG,
    parameter NODE    = 155
) (
    input  wire               clk_i,
    input  wire               step_i,
    input  wire               rst_i,
    // The node that was peeked at in the last cycle, by the marker or by this module.
    input  wire [   NODE-1:0] node_i,
    input  wire               visit_i,
    input  wire [ADDRESS-1:0] visited_i,
    // The marker's node starts a chain, and is this module's business now.
    output wire               starts_o,
    output wire               busy_o,
    output wire               peeks_o,
    output reg  [ADDRESS-1:0] peek_o,
    input  wire               can_peek_i,
    input  wire               overwrite_i,
    input  wire [ADDRESS-1:0] overwritten_i,
    output wire               wait_o,
    // At the end, the slot to mark, and perhaps a node to write.
    output wire               ends_o,
    output wire [  ADDRESS:0] reached_o,
    output wire               rewrite_o,
    output reg  [ADDRESS-1:0] rewrite_address_o,
    output wire [ HEADER-1:0] rewrite_header_o,
    output wire [   ATOM-1:0] rewrite_atom_o
);
  // In STOP the reducer finishes its last transfer, and in SETTLE that write comes into view.
  localparam [2:0] IDLE = 3'd0, READ = 3'd1, LOOK = 3'd2, STOP = 3'd4, SETTLE = 3'd5, END = 3'd6;
  localparam [2:0] VALUE = 3'd0, DATA = 3'd1, HOLE = 3'd2;
  localparam [2:0] SHARED_DATA = 3'd5;
  localparam PATIENCE = 15;

  reg [2:0] stage_q;
  // What the origin stands for if `advanced_q`, and its first field if not.
  reg [ATOM-1:0] reached_q;
  reg advanced_q, disturbed_q;
  // The selection that waits for its constructor.
  reg selecting_q;
  reg [1:0] field_q;
  reg [TAG-1:0] wanted_q;
  // Reads left. A chain that uses them up is a cycle, and its origin a black hole.
  reg [PATIENCE-1:0] patience_q;

  wire [2:0] state = node_i[NODE-1-:3];
  wire [TAG-1:0] tag = node_i[NODE-HEADER+:TAG];
  wire [ATOM-1:0] first = node_i[ATOM-1:0];
  wire selects = state[2] && first[ATOM-1];
  wire patient = patience_q != {PATIENCE{1'b0}};

  wire [ATOM-1:0] fields[0:3];
  assign {fields[3], fields[2], fields[1], fields[0]} = node_i[4*ATOM-1:0];
  wire [ATOM-1:0] chosen = state == DATA ? fields[field_q] : first;

  reg [ATOM-1:0] reached_d;
  always @* begin
    reached_d = chosen;
    if (state == DATA && !selecting_q) begin
      reached_d = {SHARED_DATA, {(ATOM - 3) {1'b0}}};
      reached_d[ADDRESS+TAG-1:0] = {peek_o, tag};
    end
  end

  wire advances = selecting_q ? state == DATA && tag == wanted_q : state == DATA || state == VALUE;
  wire follows = advances ? reached_d[ATOM-1-:2] == 2'b11
               : selecting_q ? state == VALUE && first[ATOM-1] : selects;
  wire [ADDRESS-1:0] origin = busy_o ? rewrite_address_o : visited_i;
  wire disturbed = (busy_o && disturbed_q) || (overwrite_i && overwritten_i == origin);

  assign starts_o = visit_i && (selects || (state == VALUE && first[ATOM-1-:2] == 2'b11));
  assign busy_o = stage_q != IDLE;
  assign peeks_o = stage_q == READ && can_peek_i;
  assign wait_o = advanced_q && stage_q[2];
  assign ends_o = stage_q == END;
  assign reached_o = {reached_q[ATOM-1], reached_q[TAG+:ADDRESS]};
  assign rewrite_o = ends_o && advanced_q && !disturbed;
  assign rewrite_header_o = patient ? {VALUE, {TAG{1'b0}}} : {HOLE, reached_q[TAG-1:0]};
  assign rewrite_atom_o = patient ? reached_q | {2'b00, reached_q[ATOM-1], {(ATOM - 3) {1'b0}}}
                                  : {ATOM{1'b0}};

  always @(posedge clk_i) if (step_i) begin
    disturbed_q <= disturbed;
    rewrite_address_o <= origin;
    if (stage_q == IDLE || (stage_q == LOOK && !selecting_q)) begin
      field_q  <= state[1:0];
      wanted_q <= fields[1][TAG-1:0];
    end
    case (stage_q)
      IDLE: begin
        reached_q <= first;
        advanced_q <= 1'b0;
        selecting_q <= selects;
        peek_o <= first[TAG+:ADDRESS];
        patience_q <= {PATIENCE{1'b1}};
        if (starts_o) stage_q <= READ;
      end
      READ: if (can_peek_i) stage_q <= LOOK;
      LOOK: begin
        if (advances) {advanced_q, reached_q} <= {1'b1, reached_d};
        selecting_q <= !advances;
        peek_o <= chosen[TAG+:ADDRESS];
        if (follows && patient) begin
          patience_q <= patience_q - 1'b1;
          stage_q <= READ;
        end else begin
          stage_q <= advances || advanced_q ? STOP : END;
        end
      end
      STOP: stage_q <= SETTLE;
      SETTLE: stage_q <= END;
      default: stage_q <= IDLE;
    endcase
    if (rst_i) stage_q <= IDLE;
  end
endmodule
