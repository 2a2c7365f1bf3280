// Written by redgen. It is yours to use, change and share, on any terms.
// A graph-reduction core: the reducer, the heap, and the collector that runs beside them.
//
// Hold `rst_i` for two cycles, after any writes to the code memory. The program then runs from
// template 0 until `halted_o`, and another reset runs it again.
module redgen_core #(
    // Initial contents of the code memory, for $readmemh.
    parameter CODE_FILE = ""
) (
    input  wire clk_i,
    input  wire rst_i,
    // Only during reset.
    input  wire code_write_i,
    input  wire [10:0] code_address_i,
    input  wire [301:0] code_data_i,
    // A request holds until a cycle with `io_ready_i`, which may be its first.
    output wire io_valid_o,
    output wire io_write_o,
    output wire [31:0] io_address_o,
    output wire [31:0] io_data_o,
    input  wire io_ready_i,
    input  wire [31:0] io_data_i,
    // The program has ended, with a fault or with a result.
    output wire halted_o,
    output wire faulted_o,
    output wire [2:0] fault_kind_o,
    output wire [10:0] fault_template_o,
    output wire [2:0] fault_unit_o,
    output wire [31:0] result_o,
    // For co-simulation. Synthesis drops it if it is left open.
    output wire [993:0] trace_o
);
  localparam ATOM = 35, INT = 32, CODE = 11, NODE = 155, TRACE = 994;
  localparam ROW = 11, ADDRESS = ROW + 2, SLOT = ADDRESS + 1, DEPTH = 12, INDEX = 11;
  localparam REGISTERS = 6, FIELDS = 4;

  // Between the reducer and the heap
  wire [ADDRESS-1:0] fetch, next_overwrite, overwrite_address;
  wire [NODE-1:0] stored, forwarded;
  wire [2*ADDRESS-1:0] new_addresses;
  wire [3*NODE-1:0] write_nodes;
  wire [2:0] writes;
  wire [1:0] arrival_bank;
  wire forwards, fetched_old, arrives, frees, fetched;

  // Between the reducer and the collector
  wire [REGISTERS*SLOT-1:0] register_slots, top_slots, scanned_slots;
  wire [FIELDS*SLOT-1:0] field_slots;
  wire [DEPTH-1:0] old_depth;
  wire [INDEX-1:0] scan_address;
  wire [ADDRESS-1:0] rewrite_address;
  wire [CODE+3:0] rewrite_header;
  wire [ATOM-1:0] rewrite_atom;
  wire waits, exhausted, moves_fields, filled, scanned, rewrite;

  // Between the collector and the heap
  wire [4*(ROW+1)-1:0] stocks;
  wire [3:0] stocked, busy;
  wire [ADDRESS-1:0] peek, test_address, tested;
  wire [NODE-1:0] peeked;
  wire [ROW:0] rows;
  wire peeks, peeked_old, test, testing, newly_marked, rewind, marking, sweep, fresh, swept;

  // For the trace
  wire [CODE+6:0] verdict;
  wire [CODE-1:0] address;
  wire [SLOT+CODE-1:0] top;
  wire [REGISTERS*ATOM-1:0] registers;
  wire [FIELDS*ATOM-1:0] fields;
  wire [DEPTH-1:0] depth;
  wire [2:0] phase;
  wire stopped;

  // Between the pager and the stores. Nothing but they changes in a cycle without `step`.
  wire [0:0] order;
  wire [0:0] reducer_answer, heap_answer, collector_answer;
  wire [INT-1:0] io_reply;
  wire step, io_valid, io_ready;

  // This core's stores are all on the chip, so it has no pager and is never frozen.
  wire unused_answers = &{reducer_answer, heap_answer, collector_answer};
  assign {step, order} = 2'b10;
  assign {io_valid_o, io_ready, io_reply} = {io_valid, io_ready_i, io_data_i};

  redgen_reducer #(
      .CODE_FILE(CODE_FILE)
  ) u_reducer (
      .clk_i               (clk_i),
      .step_i              (step),
      .rst_i               (rst_i),
      .order_i             (order),
      .answer_o            (reducer_answer),
      .code_write_i        (code_write_i),
      .code_address_i      (code_address_i),
      .code_data_i         (code_data_i),
      .fetch_o             (fetch),
      .fetched_o           (fetched),
      .stored_i            (stored),
      .forwards_i          (forwards),
      .forwarded_i         (forwarded),
      .arrives_o           (arrives),
      .arrival_bank_o      (arrival_bank),
      .next_write_address_o(next_overwrite),
      .new_addresses_i     (new_addresses),
      .writes_o            (writes),
      .write_nodes_o       (write_nodes),
      .overwrite_address_o (overwrite_address),
      .frees_o             (frees),
      .wait_i              (waits),
      .exhausted_i         (exhausted),
      .marking_i           (marking),
      .moves_fields_o      (moves_fields),
      .filled_o            (filled),
      .register_slots_o    (register_slots),
      .field_slots_o       (field_slots),
      .top_slots_o         (top_slots),
      .old_depth_o         (old_depth),
      .scan_address_i      (scan_address),
      .scanned_i           (scanned),
      .scanned_slots_o     (scanned_slots),
      .rewrite_i           (rewrite),
      .rewrite_address_i   (rewrite_address),
      .rewrite_header_i    (rewrite_header),
      .rewrite_atom_i      (rewrite_atom),
      .io_valid_o          (io_valid),
      .io_write_o          (io_write_o),
      .io_address_o        (io_address_o),
      .io_data_o           (io_data_o),
      .io_ready_i          (io_ready),
      .io_data_i           (io_reply),
      .halted_o            (halted_o),
      .faulted_o           (faulted_o),
      .fault_o             ({fault_unit_o, fault_kind_o, fault_template_o}),
      .result_o            (result_o),
      .stopped_o           (stopped),
      .verdict_o           (verdict),
      .address_o           (address),
      .top_o               (top),
      .registers_o         (registers),
      .fields_o            (fields),
      .depth_o             (depth)
  );

  redgen_heap u_heap (
      .clk_i              (clk_i),
      .step_i             (step),
      .rst_i              (rst_i),
      .order_i            (order),
      .answer_o           (heap_answer),
      .fetch_i            (fetch),
      .fetched_i          (fetched),
      .stored_o           (stored),
      .forwards_o         (forwards),
      .forwarded_o        (forwarded),
      .fetched_old_o      (fetched_old),
      .stocked_i          (stocked),
      .arrives_i          (arrives),
      .arrival_bank_i     (arrival_bank),
      .next_overwrite_i   (next_overwrite),
      .new_addresses_o    (new_addresses),
      .writes_i           (writes),
      .write_nodes_i      (write_nodes),
      .overwrite_address_i(overwrite_address),
      .frees_i            (frees),
      .busy_o             (busy),
      .peeks_i            (peeks),
      .peek_i             (peek),
      .peeked_o           (peeked),
      .peeked_old_o       (peeked_old),
      .test_i             (test),
      .test_address_i     (test_address),
      .testing_o          (testing),
      .tested_o           (tested),
      .newly_marked_o     (newly_marked),
      .rewind_i           (rewind),
      .marking_i          (marking),
      .sweep_i            (sweep),
      .rows_i             (rows),
      .fresh_i            (fresh),
      .swept_o            (swept),
      .stocks_o           (stocks)
  );

  redgen_collector u_collector (
      .clk_i             (clk_i),
      .step_i            (step),
      .rst_i             (rst_i),
      .order_i           (order),
      .answer_o          (collector_answer),
      .register_slots_i  (register_slots),
      .field_slots_i     (field_slots),
      .top_slots_i       (top_slots),
      .depth_i           (old_depth),
      .scan_address_o    (scan_address),
      .scanned_o         (scanned),
      .scanned_slots_i   (scanned_slots),
      .moves_old_fields_i(moves_fields && fetched_old),
      .filled_i          (filled),
      .overwrite_i       (writes[2]),
      .overwritten_i     (overwrite_address),
      .rewrite_o         (rewrite),
      .rewrite_address_o (rewrite_address),
      .rewrite_header_o  (rewrite_header),
      .rewrite_atom_o    (rewrite_atom),
      .wait_o            (waits),
      .exhausted_o       (exhausted),
      .phase_o           (phase),
      .stocks_i          (stocks),
      .stocked_o         (stocked),
      .busy_i            (busy),
      .peeks_o           (peeks),
      .peek_o            (peek),
      .peeked_i          (peeked),
      .peeked_old_i      (peeked_old),
      .test_o            (test),
      .test_address_o    (test_address),
      .testing_i         (testing),
      .tested_i          (tested),
      .newly_marked_i    (newly_marked),
      .rewind_o          (rewind),
      .marking_o         (marking),
      .sweep_o           (sweep),
      .rows_o            (rows),
      .fresh_o           (fresh),
      .swept_i           (swept)
  );

  // Whatever is not valid is zero in the trace, and once the core has stopped only the fault is.
  localparam WRITE = 1 + ADDRESS + NODE;
  wire [TRACE-CODE-10:0] running = {
    io_valid ? {io_data_o, io_address_o, io_write_o, 1'b1} : {(2 * INT + 2) {1'b0}},
    writes[2] ? {1'b1, overwrite_address, write_nodes[2*NODE+:NODE]} : {WRITE{1'b0}},
    writes[1] ? {1'b1, new_addresses[ADDRESS+:ADDRESS], write_nodes[NODE+:NODE]} : {WRITE{1'b0}},
    writes[0] ? {1'b1, new_addresses[0+:ADDRESS], write_nodes[0+:NODE]} : {WRITE{1'b0}},
    fields,
    registers,
    depth != {DEPTH{1'b0}} ? top : {(SLOT + CODE) {1'b0}},
    depth,
    phase,
    address
  };

  assign trace_o = {!step, stopped ? {(TRACE - CODE - 9) {1'b0}} : running, verdict, stopped};
endmodule
