// Two components with one Wishbone register each at address 9. Both are run twice, and after each
// run the right one's register is given the left one's value.
module pair_tb;
  reg clk = 1'b0, rst = 1'b1, start = 1'b0;
  always #1 clk = !clk;

  reg [15:0] shared = 16'd21, copy = 16'd21;
  reg left_ack = 1'b0;
  wire left_stb, left_we, left_done, left_fault, right_stb, right_done, right_fault;
  wire [15:0] left_adr, left_dat, left_result;
  wire [31:0] right_result;
  wire [2:0] right_kind;

  left_component left (
      .clk_i(clk), .rst_i(rst), .start_i(start), .code_write_i(1'b0),
      .done_o(left_done), .fault_o(left_fault), .result_o(left_result),
      .wb_stb_o(left_stb), .wb_we_o(left_we), .wb_adr_o(left_adr), .wb_dat_o(left_dat),
      .wb_dat_i(shared), .wb_ack_i(left_ack)
  );

  right_component right (
      .clk_i(clk), .rst_i(rst), .start_i(start), .code_write_i(1'b0),
      .done_o(right_done), .fault_o(right_fault), .fault_kind_o(right_kind), .result_o(right_result),
      .wb_stb_o(right_stb), .wb_dat_i({16'd0, copy}), .wb_ack_i(right_stb)
  );

  // The left slave has a wait state, and the right one has none.
  always @(posedge clk) begin
    left_ack <= !rst && left_stb && !left_ack;
    if (left_ack && left_we && left_adr == 16'd9) shared <= left_dat;
  end

  initial begin
    @(negedge clk) rst = 1'b0;
    repeat (2) begin
      @(negedge clk) start = 1'b1;
      @(negedge clk) start = 1'b0;
      wait (left_done && right_done);
      @(negedge clk);
      if (!left_fault) $write("left: result %0d, ", left_result);
      if (right_fault) $display("right: fault %0d", right_kind);
      else $display("right: result %0d", right_result);
      copy = shared;
    end
    $finish;
  end

  initial #10000 $finish;
endmodule
