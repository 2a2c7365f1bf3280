// Clocks redgen_lockstep through a step for each record on standard input, and prints one verdict:
//
//   agreed RECORDS
//   differ RECORDS_BEFORE RECORD OBSERVED    (the last two in binary)

#include <cstdint>
#include <cstdio>

#include "Vmodel.h"
#include "verilated.h"
#if VM_COVERAGE
#include "verilated_cov.h"
#include <unistd.h>
#endif
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

template <typename Wide> static void print_binary(const Wide &word) {
  putchar(' ');
  for (int bit = 8 * sizeof word - 1; bit >= 0; bit--) {
    putchar('0' + (word[bit / 32] >> bit % 32 & 1));
  }
}

int main(int argc, char **argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  context.traceEverOn(VM_TRACE);
  Vmodel model{&context};
#if VM_TRACE
  VerilatedVcdC waves;
  model.trace(&waves, 99);
  waves.open("waves.vcd");
#endif
  const auto edge = [&](int level) {
    model.clk_i = level;
    model.eval();
#if VM_TRACE
    waves.dump(context.time());
    context.timeInc(1);
#endif
  };

  static char buffer[1 << 16];
  setvbuf(stdin, buffer, _IOFBF, sizeof buffer);
  unsigned long long records = 0;
  bool agree = true;
  while (agree && fread(&model.record_i[0], sizeof model.record_i, 1, stdin)) {
    do {
      edge(0);
      edge(1);
    } while (model.frozen_o);
    agree = !model.differs_o;
    records += agree;
  }
  edge(0);
  model.final();
#if VM_COVERAGE
  // `scripts/campaign coverage` builds the model so, and names the folder.
  const std::string folder = getenv("REDGEN_COVERAGE");
  context.coveragep()->write((folder + "/" + std::to_string(getpid()) + ".dat").c_str());
#endif

  printf("%s %llu", agree ? "agreed" : "differ", records);
  if (!agree) {
    print_binary(model.record_i);
    print_binary(model.observed_o);
  }
  putchar('\n');
}
