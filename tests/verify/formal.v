// Small instances of the core's stacks and queue, each beside a plain model that shifts all its
// entries. Requests that the core never makes, such as a pop from an empty stack, are dropped.

module check_lifo (
    input wire clk_i, rst_i, push_i, pop_i,
    input wire [1:0] data_i,
    output wire wrong_o, deep_o
);
  reg [7:0] model_q;
  reg [2:0] count_q;
  wire pop = pop_i && count_q != 0;
  wire push = push_i && (pop || count_q != 4);
  wire [7:0] popped = pop ? model_q >> 2 : model_q;
  wire [7:0] model = push ? {popped[5:0], data_i} : popped;
  wire [2:0] count = count_q + push - pop;
  always @(posedge clk_i) {model_q, count_q} <= {model, rst_i ? 3'd0 : count};

  wire [1:0] top;
  wire [2:0] counted;
  redgen_lifo #(.WIDTH(2), .DEPTH(4), .INDEX(2)) subject (
      .clk_i(clk_i), .step_i(1'b1), .rst_i(rst_i), .push_i(push), .data_i(data_i), .pop_i(pop),
      .top_o(top), .count_o(counted));
  assign wrong_o = counted != count_q || (count != 0 && top != model[1:0]);
  assign deep_o  = count_q == 4 && pop;
endmodule

// Two bits of a frame vary: its lowest, which a claim changes, and its highest.
module check_stack (
    input wire clk_i, rst_i, push_i, pop_i, claim_i, update_i,
    input wire [1:0] data_i,
    output wire wrong_o, deep_o
);
  localparam WIDTH = 5 * 19 + 16;
  reg [7:0] model_q;
  reg [2:0] count_q;
  wire pop = pop_i && count_q != 0;
  wire push = push_i && !pop && count_q != 4;
  wire [7:0] model = push ? {model_q[5:0], data_i} : pop ? model_q >> 2 : model_q;
  wire [2:0] count = count_q + push - pop;
  always @(posedge clk_i) begin
    model_q <= {model[7:1], claim_i ? update_i : model[0]};
    count_q <= rst_i ? 3'd0 : count;
  end

  wire [WIDTH-1:0] top;
  wire [2:0] depth;
  redgen_stack #(.FRAMES(4), .INDEX(2), .DEPTH(3), .WIDTH(WIDTH)) subject (
      .clk_i(clk_i), .step_i(1'b1), .rst_i(rst_i), .push_i(push), .pop_i(pop),
      .frame_i({data_i[1], {(WIDTH - 2) {1'b0}}, data_i[0]}), .top_o(top), .depth_o(depth),
      .claim_i(claim_i), .update_i({6'd0, update_i}), .scan_address_i(2'd0));
  assign wrong_o = depth != count || (count != 0 && {top[WIDTH-1], top[0]} != model[1:0]);
  assign deep_o  = count_q == 4 && pop;
endmodule

// The model holds single pointers, each below a bit that says whether it ends its set.
module check_queue (
    input wire clk_i, rst_i, push_i, take_i,
    input wire [3:0] set_i,
    output wire wrong_o, deep_o
);
  reg [11:0] model_q, model;
  reg [2:0] count_q, count;
  reg [1:0] sets_q, sets;
  wire push = push_i && sets_q != 3;
  always @* begin
    {model, count, sets} = {model_q, count_q, sets_q};
    if (take_i && count != 0) {model, count, sets} = {model >> 2, count - 3'd1, sets - model[1]};
    if (push && set_i[1]) begin
      model = model | {!set_i[3], set_i[0]} << 2 * count;
      count = count + 3'd1;
    end
    if (push && set_i[3]) begin
      model = model | {1'b1, set_i[2]} << 2 * count;
      count = count + 3'd1;
    end
    if (push && (set_i[1] || set_i[3])) sets = sets + 2'd1;
  end
  always @(posedge clk_i) {model_q, count_q, sets_q} <= rst_i ? 17'd0 : {model, count, sets};

  wire busy, valid, address;
  redgen_queue #(.SLOTS(2), .ADDRESS(1), .INDEX(2)) subject (
      .clk_i(clk_i), .step_i(1'b1), .rst_i(rst_i), .push_i(push), .set_i(set_i), .busy_o(busy),
      .valid_o(valid), .address_o(address), .take_i(take_i));
  assign wrong_o = busy != sets_q[1] || valid != (count_q != 0) || (valid && address != model_q[0]);
  assign deep_o  = count_q == 6;
endmodule
