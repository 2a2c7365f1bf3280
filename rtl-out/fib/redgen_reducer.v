// Written by redgen. It is yours to use, change and share, on any terms.
// The reducer: one template a cycle.
//
// A template is issued in one cycle and commits at the start of the next, in the time that the
// RAMs take to give the next template and node. So that one sees all of its effects.
module redgen_reducer #(
    parameter ORDER     = 1,
    parameter ANSWER    = 1,
    parameter CODE_FILE = "",
    parameter TEMPLATE  = 302,
    parameter ATOM      = 35,
    parameter INT       = 32,
    parameter ADDRESS   = 13,
    parameter CODE      = 11,
    parameter NODE      = 155,
    parameter DEPTH     = 12,
    parameter INDEX     = 11,
    parameter REGISTERS = 6,
    parameter FIELDS    = 4,
    parameter SLOT      = ADDRESS + 1,
    parameter FAULT     = 6 + CODE
) (
    input  wire                      clk_i,
    input  wire                      step_i,
    input  wire                      rst_i,
    input  wire [         ORDER-1:0] order_i,
    output wire [        ANSWER-1:0] answer_o,
    input  wire                      code_write_i,
    input  wire [          CODE-1:0] code_address_i,
    input  wire [      TEMPLATE-1:0] code_data_i,
    // The heap
    output wire [       ADDRESS-1:0] fetch_o,
    output wire                      fetched_o,
    input  wire [          NODE-1:0] stored_i,
    input  wire                      forwards_i,
    input  wire [          NODE-1:0] forwarded_i,
    output wire                      arrives_o,
    output wire [               1:0] arrival_bank_o,
    output wire [       ADDRESS-1:0] next_write_address_o,
    input  wire [     2*ADDRESS-1:0] new_addresses_i,
    output wire [               2:0] writes_o,
    output wire [        3*NODE-1:0] write_nodes_o,
    output wire [       ADDRESS-1:0] overwrite_address_o,
    output wire                      frees_o,
    // The collector. A slot is an address below a bit that says whether the atom is a pointer.
    input  wire                      wait_i,
    input  wire                      exhausted_i,
    input  wire                      marking_i,
    output wire                      moves_fields_o,
    output wire                      filled_o,
    output wire [REGISTERS*SLOT-1:0] register_slots_o,
    output wire [   FIELDS*SLOT-1:0] field_slots_o,
    output wire [REGISTERS*SLOT-1:0] top_slots_o,
    output wire [         DEPTH-1:0] old_depth_o,
    input  wire [         INDEX-1:0] scan_address_i,
    input  wire                      scanned_i,
    output wire [REGISTERS*SLOT-1:0] scanned_slots_o,
    input  wire                      rewrite_i,
    input  wire [       ADDRESS-1:0] rewrite_address_i,
    input  wire [          CODE+3:0] rewrite_header_i,
    input  wire [          ATOM-1:0] rewrite_atom_i,
    // The outside
    output wire                      io_valid_o,
    output wire                      io_write_o,
    output wire [           INT-1:0] io_address_o,
    output wire [           INT-1:0] io_data_o,
    input  wire                      io_ready_i,
    input  wire [           INT-1:0] io_data_i,
    output wire                      halted_o,
    output wire                      faulted_o,
    output wire [         FAULT-1:0] fault_o,
    output reg  [           INT-1:0] result_o,
    // The trace
    output wire                      stopped_o,
    output wire [           FAULT:0] verdict_o,
    output wire [          CODE-1:0] address_o,
    output wire [     SLOT+CODE-1:0] top_o,
    output wire [REGISTERS*ATOM-1:0] registers_o,
    output wire [   FIELDS*ATOM-1:0] fields_o,
    output wire [         DEPTH-1:0] depth_o
);
  localparam TAG = CODE + 1, SAVED = REGISTERS - 1, THEN = 30;
  // A frame is its saved atoms, above its continuation, above the slot that it updates.
  localparam FRAME = SAVED * ATOM + THEN + SLOT;

  wire [TEMPLATE-1:0] word;
  wire [THEN-1:0] then = word[246+:30];
  wire [CODE-1:0] to = word[235+:11];
  wire [CODE-1:0] unready_exit = word[291+:11];

  wire [CODE-1:0] next;
  wire [NODE-1:0] node;
  wire [ATOM-1:0] target, value, detour_value;
  wire [REGISTERS*ATOM-1:0] built_registers, old_registers;
  wire [FIELDS*ATOM-1:0] built_fields, old_fields;
  wire [FRAME-1:0] top, old_top;
  wire [ADDRESS-1:0] arrival;
  wire [FAULT-1:0] alu_fault;
  wire target_late, unready, slow, moved, shared, detour, claims, black_hole, alu_faults, overflow;
  wire gives_value, builds_fields, pushes, pops, chooses, enters_thunk, needed, has_fields;
  wire fetches, fills, stops, fails;

  // ---- Issue

  // Readiness is known too late to choose what the code memory fetches. If the exit for unready
  // operands is not the one that it has fetched, a cycle is spent on that.
  reg leaving_q;
  reg [CODE-1:0] exit_q;
  wire leaves = unready && unready_exit != {CODE{1'b0}};
  wire [CODE-1:0] instead = leaving_q ? exit_q : wait_i || slow ? address_o : word[280+:11];
  wire runs = !rst_i && !halted_o && !wait_i && !leaving_q;

  reg boxed_q;
  reg [CODE-1:0] address_q;
  reg [THEN-1:0] then_q;
  reg [2:0] saved_q;

  always @(posedge clk_i) if (step_i) begin
    leaving_q <= runs && !detour && leaves && (slow || unready_exit != word[280+:11]);
    exit_q <= unready_exit;
    if (!halted_o) result_o <= registers_o[SAVED*ATOM+:INT];
    address_q <= address_o;
    then_q <= then;
    saved_q <= word[276+:3];
    boxed_q <= word[279+:1];
  end

  // Whether the node in hand belongs to the value register's atom, and so whether the atom to
  // evaluate is a field of a shared node. Sources 4 to 7 are the fields.
  reg opened_q, has_origin_q;
  reg [1:0] origin_field_q;
  wire opened = moved ? chooses : opened_q;
  wire [4:0] target_source = word[207+:5];

  always @(posedge clk_i) if (step_i) begin
    opened_q <= !rst_i && opened;
    has_origin_q <= opened && !detour && target_source[4:2] == 3'd1
                    && registers_o[REGISTERS*ATOM-1-:3] == 3'd5;
    origin_field_q <= target_source[1:0];
  end

  // ---- Commit

  wire updates = moved && pops && old_top[ADDRESS];
  wire opens = fetched_o && !enters_thunk;
  wire [THEN-2:0] chooser = pops ? old_top[SLOT+:THEN-1] : then_q[THEN-2:0];
  wire [SAVED*ATOM-1:0] saved;

  genvar n;
  generate
    for (n = 0; n < SAVED; n = n + 1) begin : g_saved
      assign saved[n*ATOM+:ATOM] = saved_q > n ? built_registers[n*ATOM+:ATOM] : {ATOM{1'b0}};
    end
    for (n = 0; n < REGISTERS; n = n + 1) begin : g_register
      localparam TOP = (n + 1) * ATOM - 1, AT = n * ATOM + TAG;
      assign register_slots_o[n*SLOT+:SLOT] = {old_registers[TOP], old_registers[AT+:ADDRESS]};
    end
    for (n = 0; n < FIELDS; n = n + 1) begin : g_field
      localparam TOP = (n + 1) * ATOM - 1, AT = n * ATOM + TAG;
      assign field_slots_o[n*SLOT+:SLOT] = {old_fields[TOP], old_fields[AT+:ADDRESS]};
      wire [ATOM-1:0] field = node[n*ATOM+:ATOM];
      assign fields_o[n*ATOM+:ATOM] = field | {2'b00, shared && field[ATOM-1], {(ATOM - 3) {1'b0}}};
    end
  endgenerate

  assign fetched_o = moved && fetches;
  assign filled_o = moved && fills;
  assign arrival_bank_o = arrival[1:0];
  assign top_o = {top[ADDRESS] ? {top[ADDRESS-1:0], 1'b1} : {SLOT{1'b0}}, top[SLOT+0+:11]};

  redgen_code #(
      .FILE(CODE_FILE)
  ) u_code (
      .clk_i          (clk_i),
      .step_i         (step_i),
      .rst_i          (rst_i),
      .write_i        (code_write_i),
      .write_address_i(code_address_i),
      .write_data_i   (code_data_i),
      .next_i         (next),
      .instead_i      (instead),
      .moved_i        (moved),
      .address_o      (address_o),
      .word_o         (word)
  );

  redgen_hand u_hand (
      .clk_i            (clk_i),
      .step_i           (step_i),
      .rst_i            (rst_i),
      .moved_i          (moved),
      .built_registers_i(built_registers),
      .pops_i           (pops),
      .saved_i          (old_top[FRAME-1-:SAVED*ATOM]),
      .gives_value_i    (gives_value),
      .value_i          (value),
      .boxes_i          (pops && old_top[ADDRESS] && has_fields),
      .box_i            (old_top[ADDRESS-1:0]),
      .builds_fields_i  (builds_fields),
      .built_fields_i   (built_fields),
      .fetches_i        (fetches),
      .stored_i         (stored_i),
      .forwards_i       (forwards_i),
      .forwarded_i      (forwarded_i),
      .fetched_shared_i (fetches && !enters_thunk && value[ATOM-3]),
      .registers_o      (registers_o),
      .node_o           (node),
      .shared_o         (shared),
      .old_registers_o  (old_registers),
      .old_fields_o     (old_fields)
  );

  redgen_datapath u_datapath (
      .clk_i           (clk_i),
      .step_i          (step_i),
      .rst_i           (rst_i || stopped_o),
      .body_i          (word[231:0]),
      .registers_i     (registers_o),
      .fields_i        (node[FIELDS*ATOM-1:0]),
      .fields_shared_i (shared),
      .detour_i        (detour),
      .target_o        (target),
      .target_late_o   (target_late),
      .unready_o       (unready),
      .slow_o          (slow),
      .issues_i        (runs && !detour && !leaves),
      .detours_i       (runs && detour),
      .moved_o         (moved),
      .issued_address_i(address_q),
      .new_addresses_i (new_addresses_i),
      .registers_o     (built_registers),
      .fields_o        (built_fields),
      .allocates_o     (writes_o[1:0]),
      .nodes_o         (write_nodes_o[0+:2*NODE]),
      .faults_o        (alu_faults),
      .fault_o         (alu_fault),
      .io_valid_o      (io_valid_o),
      .io_write_o      (io_write_o),
      .io_address_o    (io_address_o),
      .io_data_o       (io_data_o),
      .io_ready_i      (io_ready_i),
      .io_data_i       (io_data_i)
  );

  redgen_transfer u_transfer (
      .clk_i          (clk_i),
      .step_i         (step_i),
      .transfer_i     (word[232+:3]),
      .to_i           (to),
      .table_i        (then[0+:11]),
      .bits_i         (then[11+:4]),
      .keep_i         (then[29+:1]),
      .tag_i          (then[TAG-1:0]),
      .target_i       (target),
      .target_late_i  (target_late),
      .detour_i       (detour),
      .detour_data_i  (node[NODE-3]),
      .detour_tag_i   (node[FIELDS*ATOM+:CODE]),
      .first_thunk_i  (&node[ATOM-1-:2]),
      .first_hint_i   (node[CODE-1:0]),
      .detour_value_i (detour_value),
      .top_table_i    (top[SLOT+0+:11]),
      .top_bits_i     (top[SLOT+11+:4]),
      .top_keep_i     (top[SLOT+29+:1]),
      .next_o         (next),
      .fetch_o        (fetch_o),
      .value_o        (value),
      .gives_value_o  (gives_value),
      .builds_fields_o(builds_fields),
      .fetches_o      (fetches),
      .pushes_o       (pushes),
      .pops_o         (pops),
      .chooses_o      (chooses),
      .enters_thunk_o (enters_thunk),
      .needed_o       (needed),
      .has_fields_o   (has_fields),
      .fills_o        (fills),
      .stops_o        (stops),
      .fails_o        (fails)
  );

  redgen_stack u_stack (
      .clk_i          (clk_i),
      .step_i         (step_i),
      .rst_i          (rst_i),
      .order_i        (order_i),
      .answer_o       (answer_o),
      .push_i         (moved && pushes),
      .frame_i        ({saved, then_q, boxed_q, new_addresses_i[ADDRESS-1:0]}),
      .pop_i          (moved && pops),
      .old_top_o      (old_top),
      .top_o          (top),
      .old_depth_o    (old_depth_o),
      .depth_o        (depth_o),
      .overflow_o     (overflow),
      .claim_i        (claims),
      .update_i       ({1'b1, arrival}),
      .scan_address_i (scan_address_i),
      .scanned_i      (scanned_i),
      .old_top_slots_o(top_slots_o),
      .scanned_slots_o(scanned_slots_o)
  );

  redgen_arrival u_arrival (
      .clk_i               (clk_i),
      .step_i              (step_i),
      .rst_i               (rst_i),
      .enters_thunk_i      (moved && enters_thunk),
      .consumes_i          (opens && !needed && !updates),
      .updates_i           (updates),
      .fills_i             (filled_o),
      .needed_i            (needed),
      .has_fields_i        (has_fields),
      .fill_header_i       (then_q[TAG+2:0]),
      .update_address_i    (old_top[ADDRESS-1:0]),
      .value_i             (registers_o[SAVED*ATOM+:ATOM]),
      .node_i              ({node[NODE-1:FIELDS*ATOM], fields_o}),
      .top_updates_i       (top[ADDRESS]),
      .top_update_i        (top[ADDRESS-1:0]),
      .has_origin_i        (has_origin_q && !marking_i),
      .origin_field_i      (origin_field_q),
      .origin_i            (old_registers[SAVED*ATOM+:ADDRESS+TAG]),
      .origin_fields_i     (old_fields),
      .wait_i              (wait_i),
      .arrives_o           (arrives_o),
      .address_o           (arrival),
      .claims_o            (claims),
      .black_hole_o        (black_hole),
      .detour_o            (detour),
      .detour_value_o      (detour_value),
      .moves_fields_o      (moves_fields_o),
      .rewrite_i           (rewrite_i),
      .rewrite_address_i   (rewrite_address_i),
      .rewrite_header_i    (rewrite_header_i),
      .rewrite_atom_i      (rewrite_atom_i),
      .next_write_address_o(next_write_address_o),
      .write_o             (writes_o[2]),
      .frees_o             (frees_o),
      .write_address_o     (overwrite_address_o),
      .write_node_o        (write_nodes_o[2*NODE+:NODE])
  );

  redgen_faults u_faults (
      .clk_i           (clk_i),
      .step_i          (step_i),
      .rst_i           (rst_i),
      .exhausted_i     (exhausted_i),
      .black_hole_i    (black_hole),
      .hole_i          (node[FIELDS*ATOM+:CODE]),
      .failure_i       (to[2:0]),
      .issued_i        (address_q),
      .alu_faults_i    (alu_faults),
      .alu_fault_i     (alu_fault),
      .stack_overflow_i(overflow),
      .stops_i         (moved && stops),
      .fails_i         (moved && fails),
      .chooses_i       (moved && chooses),
      .kind_i          (value[ATOM-1-:3]),
      .payload_i       (value[TAG+5:0]),
      .table_i         (chooser[0+:11]),
      .bits_i          (chooser[11+:4]),
      .expect_i        (chooser[15+:2]),
      .family_i        (chooser[17+:12]),
      .stopped_o       (stopped_o),
      .verdict_o       (verdict_o),
      .halted_o        (halted_o),
      .faulted_o       (faulted_o),
      .fault_o         (fault_o)
  );
endmodule
