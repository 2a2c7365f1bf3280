// Written by redgen. It is yours to use, change and share, on any terms.
// Instantiates a template: its operations, its new nodes, and the next registers and fields.
module redgen_datapath #(
    parameter ATOM      = 35,
    parameter INT       = 32,
    parameter ADDRESS   = 13,
    parameter CODE      = 11,
    parameter NODE      = 155,
    parameter REGISTERS = 6,
    parameter FIELDS    = 4,
    // The part of a template that lies below its transfer.
    parameter BODY      = 232,
    parameter FAULT     = 6 + CODE
) (
    input  wire                      clk_i,
    input  wire                      step_i,
    input  wire                      rst_i,
    // Issue
    input  wire [          BODY-1:0] body_i,
    input  wire [REGISTERS*ATOM-1:0] registers_i,
    input  wire [   FIELDS*ATOM-1:0] fields_i,
    input  wire                      fields_shared_i,
    input  wire                      detour_i,
    output wire [          ATOM-1:0] target_o,
    output wire                      target_late_o,
    output wire                      unready_o,
    output wire                      slow_o,
    // A template that is issued takes effect unless a test fails or it has to wait.
    input  wire                      issues_i,
    input  wire                      detours_i,
    // Commit. The last cycle took effect: a template did, or a detour.
    output reg                       moved_o,
    input  wire [          CODE-1:0] issued_address_i,
    input  wire [     2*ADDRESS-1:0] new_addresses_i,
    output wire [REGISTERS*ATOM-1:0] registers_o,
    output wire [   FIELDS*ATOM-1:0] fields_o,
    output wire [               1:0] allocates_o,
    output wire [        2*NODE-1:0] nodes_o,
    output wire                      faults_o,
    output reg  [         FAULT-1:0] fault_o,
    output wire                      io_valid_o,
    output wire                      io_write_o,
    output wire [           INT-1:0] io_address_o,
    output wire [           INT-1:0] io_data_o,
    input  wire                      io_ready_i,
    input  wire [           INT-1:0] io_data_i
);
  localparam ALUS = 2, LITERALS = 3;
  localparam TAG = CODE + 1, HEADER = 3 + TAG, PAYLOAD = ATOM - 3, LITERAL = 32;
  localparam [2:0] DATA = 3'd1;
  localparam [2:0] KIND_DATA = 3'd4, KIND_THUNK = 3'd6;
  localparam [2:0] OVERFLOW = 3'd1, DIVISION_BY_ZERO = 3'd2;
  localparam [LITERAL-1:0] INT_MASK = ~({LITERAL{1'b1}} << INT);

  // A literal is a signed value above two bits of kind. An integer has zeros above its width.
  function [ATOM-1:0] literal(input [LITERAL+1:0] bits);
    begin
      literal = {1'b0, bits[1:0], {PAYLOAD{1'b0}}};
      literal[LITERAL-1:0] = bits[1] ? bits[2+:LITERAL] : bits[2+:LITERAL] & INT_MASK;
    end
  endfunction

  // A short one is as wide as a tag, and not negative.
  function [ATOM-1:0] short_literal(input [TAG+1:0] bits);
    short_literal = {1'b0, bits[1:0], {(PAYLOAD - TAG) {1'b0}}, bits[2+:TAG]};
  endfunction

  function [ATOM-1:0] pointer(input [HEADER-1:0] header, input [ADDRESS-1:0] address);
    begin
      pointer = {header[TAG+:3] == DATA ? KIND_DATA : KIND_THUNK, {PAYLOAD{1'b0}}};
      pointer[ADDRESS+TAG-1:0] = {address, header[TAG-1:0]};
    end
  endfunction

  wire [LITERALS*ATOM-1:0] literals = {
    short_literal(body_i[48+:14]), short_literal(body_i[34+:14]), literal(body_i[0+:34])
  };

  reg [HEADER-1:0] header0_q, header1_q;
  reg [1:0] wanted_q;
  reg slow_q, asks_q, detoured_q;

  wire [2*ALUS*ATOM-1:0] operands;
  wire [ALUS*ATOM-1:0] results;
  wire [ALUS*FAULT-1:0] alu_faults;
  wire [ALUS-1:0] unready, outcomes, faulty;
  wire [1:0] fails0_if, fails1_if;
  wire [1:0] speculated;
  wire [ATOM-1:0] pointer0 = pointer(header0_q, new_addresses_i[0+:ADDRESS]);
  wire [ATOM-1:0] pointer1 = pointer(header1_q, new_addresses_i[ADDRESS+:ADDRESS]);
  wire [ATOM-1:0] slow_result;
  wire slow_done, slow_overflows, slow_by_zero;
  wire [4:0] first_op = body_i[76+:5];

  redgen_crossbar u_crossbar (
      .clk_i            (clk_i),
      .step_i           (step_i),
      .registers_i      (registers_i),
      .fields_i         (fields_i),
      .fields_shared_i  (fields_shared_i),
      .literals_i       (literals),
      .clear_i          (detour_i),
      .share_i          (body_i[62+:14]),
      .operand_sources_i({
        body_i[105+:5], body_i[100+:5],
        body_i[88+:5], body_i[83+:5]
      }),
      .sources_i        ({body_i[162+:20], body_i[126+:20], body_i[212+:20], body_i[182+:30]}),
      .operands_o       (operands),
      .target_o         (target_o),
      .target_late_o    (target_late_o),
      .late_i           ({results, pointer1, pointer0}),
      .built_o          ({
        nodes_o[NODE+:FIELDS*ATOM], nodes_o[0+:FIELDS*ATOM], fields_o, registers_o
      })
  );

  redgen_alu #(
      .UNIT(3'd0)
  ) u_alu0 (
      .clk_i        (clk_i),
      .step_i       (step_i),
      .op_i         (body_i[76+:5]),
      .mode_i       (body_i[81+:2]),
      .left_i       (operands[0*ATOM+:ATOM]),
      .right_i      (operands[1*ATOM+:ATOM]),
      .slow_i       (slow_o),
      .unready_o    (unready[0]),
      .outcome_o    (outcomes[0]),
      .fails_if_o   (fails0_if),
      .speculated_o (speculated[0]),
      .issued_i     (issued_address_i),
      .thunk_i      (pointer0),
      .slow_result_i(slow_result),
      .result_o     (results[0*ATOM+:ATOM]),
      .faults_o     (faulty[0]),
      .fault_o      (alu_faults[0*FAULT+:FAULT])
  );

  redgen_alu #(
      .UNIT(3'd1)
  ) u_alu1 (
      .clk_i        (clk_i),
      .step_i       (step_i),
      .op_i         (body_i[93+:5]),
      .mode_i       (body_i[98+:2]),
      .left_i       (operands[2*ATOM+:ATOM]),
      .right_i      (operands[3*ATOM+:ATOM]),
      .slow_i       (1'b0),
      .unready_o    (unready[1]),
      .outcome_o    (outcomes[1]),
      .fails_if_o   (fails1_if),
      .speculated_o (speculated[1]),
      .issued_i     (issued_address_i),
      .thunk_i      (pointer1),
      .slow_result_i(slow_result),
      .result_o     (results[1*ATOM+:ATOM]),
      .faults_o     (faulty[1]),
      .fault_o      (alu_faults[1*FAULT+:FAULT])
  );

  redgen_slow u_slow (
      .clk_i       (clk_i),
      .step_i      (step_i),
      .rst_i       (rst_i),
      .op_i        (first_op),
      .kind_i      (operands[PAYLOAD+:3]),
      .function_i  (operands[CODE]),
      .left_i      (operands[0+:INT]),
      .right_i     (operands[ATOM+:INT]),
      .ask_i       (asks_q),
      .done_o      (slow_done),
      .result_o    (slow_result),
      .overflow_o  (slow_overflows),
      .by_zero_o   (slow_by_zero),
      .io_valid_o  (io_valid_o),
      .io_write_o  (io_write_o),
      .io_address_o(io_address_o),
      .io_data_o   (io_data_o),
      .io_ready_i  (io_ready_i),
      .io_data_i   (io_data_i)
  );

  assign unready_o = unready != {ALUS{1'b0}};
  assign slow_o = first_op[4];

  wire goes = issues_i && (!slow_o || unready_o || slow_done);
  wire [3:0] fails_if = {{2{fails1_if[1]}}, {2{fails1_if[0]}}} | {2{fails0_if}};
  wire moves;

  redgen_mux #(
      .WIDTH(1)
  ) u_moves (
      .select_i(outcomes),
      .words_i ({4{detours_i}} | ({4{goes}} & ~fails_if)),
      .word_o  (moves)
  );

  always @(posedge clk_i) if (step_i) begin
    header0_q <= body_i[111+:15];
    header1_q <= body_i[147+:15];
    wanted_q <= {body_i[146+:1], body_i[110+:1]} & ~speculated;
    slow_q <= slow_o && !unready_o;
    asks_q <= issues_i && slow_o && !unready_o;
    moved_o <= moves;
    detoured_q <= detours_i;
  end

  wire commits = moved_o && !detoured_q;

  assign allocates_o = commits ? wanted_q : 2'b00;
  assign nodes_o[NODE-1-:HEADER] = header0_q;
  assign nodes_o[2*NODE-1-:HEADER] = header1_q;

  wire slow_faults = slow_q && (slow_by_zero || slow_overflows);
  assign faults_o = commits && (slow_faults || faulty != {ALUS{1'b0}});

  integer unit;
  always @* begin
    fault_o = alu_faults[(ALUS-1)*FAULT+:FAULT];
    for (unit = ALUS - 2; unit >= 0; unit = unit - 1) begin
      if (faulty[unit]) fault_o = alu_faults[unit*FAULT+:FAULT];
    end
    if (slow_faults) fault_o = {3'd0, slow_by_zero ? DIVISION_BY_ZERO : OVERFLOW, issued_address_i};
  end
endmodule
