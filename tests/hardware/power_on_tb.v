// From an unknown state, a board must send nothing and write no code until it is asked to.
module power_on_tb;
  reg clk = 1'b0;
  always #1 clk = !clk;

  redgen_system system (
      .clk_i    (clk),
      .locked_i (1'b1),
      .restart_i(1'b0),
      .uart_rx_i(1'b1),
      .buttons_i(15'd0)
  );

  initial begin
    repeat (400) begin
      @(posedge clk);
      if (system.tx_valid !== 1'b0) $fatal(1, "a byte may be sent");
      if (system.code_write !== 1'b0) $fatal(1, "code may be written");
    end
    $display("LEDs %0d", system.leds_o);
    $finish;
  end
endmodule
