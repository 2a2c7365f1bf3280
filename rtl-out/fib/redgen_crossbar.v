// Written by redgen. It is yours to use, change and share, on any terms.
// Routes atoms from a template's sources to its operands and destinations.
//
// Registers, fields and literals are chosen at issue. New pointers and results are late: they
// take their places in the next cycle, while the RAMs are still being read.
module redgen_crossbar #(
    parameter ATOM         = 35,
    parameter REGISTERS    = 6,
    parameter FIELDS       = 4,
    parameter LITERALS     = 3,
    parameter LATE         = 4,
    parameter OPERANDS     = 4,
    parameter DESTINATIONS = REGISTERS + 3 * FIELDS,
    parameter SHARED       = REGISTERS + FIELDS + LATE,
    // A source's number: 0 for zero, from 4 the fields, from 8 the registers and two literals,
    // from 16 the late ones, and 31 for the last literal.
    parameter SOURCE       = 5
) (
    input  wire                           clk_i,
    input  wire                           step_i,
    // Issue
    input  wire [     REGISTERS*ATOM-1:0] registers_i,
    input  wire [        FIELDS*ATOM-1:0] fields_i,
    input  wire                           fields_shared_i,
    input  wire [      LITERALS*ATOM-1:0] literals_i,
    // The template is not wanted, and gives zeros for the registers.
    input  wire                           clear_i,
    input  wire [             SHARED-1:0] share_i,
    input  wire [    OPERANDS*SOURCE-1:0] operand_sources_i,
    input  wire [DESTINATIONS*SOURCE-1:0] sources_i,
    output wire [      OPERANDS*ATOM-1:0] operands_o,
    // The atom bound for the value register. If late, it is really the integer from an operation.
    output wire [               ATOM-1:0] target_o,
    output wire                           target_late_o,
    // Commit
    input  wire [          LATE*ATOM-1:0] late_i,
    output wire [  DESTINATIONS*ATOM-1:0] built_o
);
  localparam VALUE = REGISTERS - 1, HAND = REGISTERS + FIELDS, ALL = DESTINATIONS + OPERANDS;

  function [ATOM-1:0] shared_if(input copied, input [ATOM-1:0] atom);
    shared_if = {atom[ATOM-1:ATOM-2], atom[ATOM-3] || (copied && atom[ATOM-1]), atom[ATOM-4:0]};
  endfunction

  wire [REGISTERS*ATOM-1:0] registers;
  wire [FIELDS*ATOM-1:0] fields;
  wire [LATE*ATOM-1:0] late;
  reg [LATE-1:0] share_late_q;

  always @(posedge clk_i) if (step_i) share_late_q <= share_i[HAND+:LATE];

  genvar n;
  generate
    for (n = 0; n < REGISTERS; n = n + 1) begin : g_register
      assign registers[n*ATOM+:ATOM] = shared_if(share_i[n], registers_i[n*ATOM+:ATOM]);
    end

    for (n = 0; n < FIELDS; n = n + 1) begin : g_field
      wire share = fields_shared_i || share_i[REGISTERS+n];
      assign fields[n*ATOM+:ATOM] = shared_if(share, fields_i[n*ATOM+:ATOM]);
    end

    for (n = 0; n < LATE; n = n + 1) begin : g_late
      assign late[n*ATOM+:ATOM] = shared_if(share_late_q[n], late_i[n*ATOM+:ATOM]);
    end

    for (n = 0; n < ALL; n = n + 1) begin : g_choice
      wire [SOURCE-1:0] source;
      wire [ATOM-1:0] eighth, field;
      wire [ATOM-1:0] short_literal = source[4] ? literals_i[2*ATOM+:ATOM] : literals_i[ATOM+:ATOM];
      wire [ATOM-1:0] atom = source[3] ? eighth : source[2] ? field : {ATOM{1'b0}};
      // Operands need no mark of sharing, and come sooner without.
      localparam MARKED = n < DESTINATIONS;

      redgen_mux #(
          .WIDTH (ATOM),
          .SELECT(3)
      ) u_register (
          .select_i(source[2:0]),
          .words_i ({short_literal, literals_i[0+:ATOM], MARKED ? registers : registers_i}),
          .word_o  (eighth)
      );

      redgen_mux #(
          .WIDTH (ATOM),
          .SELECT(2)
      ) u_field (
          .select_i(source[1:0]),
          .words_i (MARKED ? fields : fields_i),
          .word_o  (field)
      );

      if (n >= DESTINATIONS) begin : g_operand
        assign source = operand_sources_i[(n-DESTINATIONS)*SOURCE+:SOURCE];
        assign operands_o[(n-DESTINATIONS)*ATOM+:ATOM] = atom;
      end else begin : g_destination
        wire is_late = source[4] && !source[3];
        wire [ATOM-1:0] late_atom;
        reg [ATOM-1:0] atom_q;
        reg late_q;
        reg [1:0] index_q;

        always @(posedge clk_i) if (step_i) begin
          {atom_q, late_q} <= n < VALUE && clear_i ? {(ATOM + 1) {1'b0}} : {atom, is_late};
          index_q <= source[1:0];
        end

        redgen_mux #(
            .WIDTH (ATOM),
            .SELECT(2)
        ) u_late (
            .select_i(index_q),
            .words_i (late),
            .word_o  (late_atom)
        );

        assign source = sources_i[n*SOURCE+:SOURCE];
        assign built_o[n*ATOM+:ATOM] = late_q ? late_atom : atom_q;

        if (n == VALUE) begin : g_target
          assign target_late_o = is_late;
          assign target_o = atom;
        end
      end
    end
  endgenerate
endmodule
