# Written by redgen.
#
#   make            runs the self-checking testbench in Verilator
#   make icarus     runs it in Icarus Verilog
#   make lint       lints the design
#   make clean

COMPONENT = \
	redgen_core.v \
	redgen_reducer.v \
	redgen_code.v \
	redgen_hand.v \
	redgen_datapath.v \
	redgen_crossbar.v \
	redgen_alu.v \
	redgen_compare.v \
	redgen_equality.v \
	redgen_slow.v \
	redgen_divider.v \
	redgen_transfer.v \
	redgen_stack.v \
	redgen_arrival.v \
	redgen_faults.v \
	redgen_heap.v \
	redgen_bank.v \
	redgen_collector.v \
	redgen_phases.v \
	redgen_marker.v \
	redgen_shortcut.v \
	redgen_queue.v \
	redgen_lifo.v \
	redgen_store.v \
	redgen_sliced_ram.v \
	redgen_ram.v \
	redgen_mux.v \
	redgen_component.v

VERILATOR ?= verilator
IVERILOG ?= iverilog
VVP ?= vvp

.PHONY: test icarus lint clean

test: build/tb
	build/tb +verilator+rand+reset+2 +verilator+seed+1

# Verilator cannot build in a folder whose path has a space, so it is given one of its own.
build/tb: redgen_tb.v $(COMPONENT)
	mkdir -p build
	obj=$$(mktemp -d) && trap 'rm -rf "$$obj"' EXIT && \
	$(VERILATOR) --binary -j 0 -O3 --x-assign unique --x-initial unique --Mdir "$$obj" -o tb \
		--top-module redgen_tb redgen_tb.v $(COMPONENT) > build/verilator.log && cp "$$obj/tb" $@

icarus:
	mkdir -p build
	$(IVERILOG) -g2005 -s redgen_tb -o build/tb.vvp redgen_tb.v $(COMPONENT)
	$(VVP) -n build/tb.vvp

lint:
	$(VERILATOR) --lint-only -Wall --top-module redgen_component $(COMPONENT)

clean:
	rm -rf build
