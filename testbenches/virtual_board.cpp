// A whole board: redgen_top, with its UART pins on a pseudo-terminal.
//
// Prints the terminal's path. Then each line of input gives the levels of the reset and button
// pins, and is answered with the cycles so far, the levels of the LED pins, and the cycle in which
// the host's first byte arrived. The first line starts the clock, and the end of input stops it.
//
// BIT_CYCLES, RESETS, BUTTONS and LEDS come from the command that builds it.

#include <cstdio>
#include <cstdlib>
#include <deque>
#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "Vmodel.h"
#include "verilated.h"

// The host's end of the serial line: a start bit, eight data bits and a stop bit.
class Uart {
public:
  std::deque<unsigned char> to_board;

  // The level to drive in this cycle.
  bool drive() {
    if (sent == 10 * BIT_CYCLES) {
      if (to_board.empty()) {
        return true;
      }
      frame = 1 << 9 | to_board.front() << 1;
      to_board.pop_front();
      sent = 0;
    }
    return frame >> sent++ / BIT_CYCLES & 1;
  }

  // The byte that this cycle's level completes, or -1.
  int listen(bool level) {
    if (heard == 0 && level) {
      return -1;
    }
    if (heard++ % BIT_CYCLES != BIT_CYCLES / 2) {
      return -1;
    }
    bits = bits >> 1 | level << 9;
    if (heard < 9 * BIT_CYCLES) {
      return -1;
    }
    heard = 0;
    return level ? bits >> 1 & 0xff : -1;
  }

private:
  int frame = 0, sent = 10 * BIT_CYCLES, bits = 0, heard = 0;
};

static int open_terminal() {
  const int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
  const bool opened = master >= 0 && !grantpt(master) && !unlockpt(master);
  // The other end stays open here, so that the line survives from one host to the next.
  const int other = opened ? open(ptsname(master), O_RDWR | O_NOCTTY) : -1;
  termios mode;
  if (other < 0 || tcgetattr(other, &mode)) {
    perror("cannot open a pseudo-terminal");
    exit(1);
  }
  cfmakeraw(&mode);
  tcsetattr(other, TCSANOW, &mode);
  printf("%s\n", ptsname(master));
  return master;
}

int main(int argc, char **argv) {
  VerilatedContext context;
  context.commandArgs(argc, argv);
  Vmodel board{&context};
  setvbuf(stdin, nullptr, _IONBF, 0);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  const int terminal = open_terminal();

  Uart uart;
  unsigned long long cycles = 0, first_byte = 0;
  pollfd control{STDIN_FILENO, POLLIN, 0};
  for (;;) {
    if (poll(&control, 1, cycles ? 0 : -1) > 0) {
      char line[32];
      unsigned resets, buttons, leds = 0;
      if (!fgets(line, sizeof line, stdin) || sscanf(line, "%u %u", &resets, &buttons) != 2) {
        return 0;
      }
#if RESETS
      board.reset_i = resets;
#endif
#if BUTTONS
      board.buttons_i = buttons;
#endif
#if LEDS
      leds = board.leds_o;
#endif
      printf("%llu %u %llu\n", cycles, leds, first_byte);
    }

    unsigned char bytes[4096];
    const ssize_t count = read(terminal, bytes, sizeof bytes);
    if (count > 0) {
      uart.to_board.insert(uart.to_board.end(), bytes, bytes + count);
      first_byte = first_byte ? first_byte : cycles + 1;
    }

    for (int n = 0; n < 1024; n++, cycles++) {
      board.uart_rx_i = uart.drive();
      board.clk_i = 0;
      board.eval();
      board.clk_i = 1;
      board.eval();
      const int heard = uart.listen(board.uart_tx_o);
      const unsigned char byte = heard;
      // As on a real line, what nobody reads is lost once the buffer is full.
      if (heard >= 0 && write(terminal, &byte, 1) < 0) {
        continue;
      }
    }
  }
}
