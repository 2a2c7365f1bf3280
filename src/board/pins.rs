//! Which pin each port of the top level goes to.

use serde::Serialize;

use super::{Board, BoardError, Family, Group, Memory, Name, Pull};

/// LEDs and buttons are bits of an integer that is positive on the narrowest core.
const MAX_GROUP: usize = 15;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Pin<'a> {
    pub port: String,
    pub site: &'a str,
    pub standard: &'a str,
    pub pull: Option<Pull>,
    /// Whether it needs fast edges.
    pub fast: bool,
}

impl Board {
    pub(crate) fn pins(&self) -> Vec<Pin<'_>> {
        let Board { oscillator, uart, .. } = self;
        let mut pins = vec![
            self.pin("clk_i".into(), &oscillator.pin, &oscillator.standard, None),
            // An unplugged line must read as idle.
            self.pin("uart_rx_i".into(), &uart.rx, &uart.standard, Some(Pull::Up)),
            self.pin("uart_tx_o".into(), &uart.tx, &uart.standard, None),
        ];
        for (_, port, group) in self.groups() {
            let pin = |(port, site)| self.pin(port, site, &group.standard, group.pull);
            pins.extend(bits(port, &group.pins).map(pin));
        }
        if let Some(memory) = self.sdram_in_use() {
            let Memory { clk, cke, cs_n, ras_n, cas_n, we_n, standard, .. } = memory;
            let mut sites = vec![("sdram_clk_o".into(), clk), ("sdram_cke_o".into(), cke)];
            sites.extend(bits("sdram_command_o", [we_n, cas_n, ras_n, cs_n]));
            sites.extend(bits("sdram_bank_o", &memory.ba));
            sites.extend(bits("sdram_address_o", &memory.a));
            sites.extend(bits("sdram_mask_o", &memory.dqm));
            sites.extend(bits("sdram_data_io", &memory.dq));
            let fast = |(port, site)| Pin { fast: true, ..self.pin(port, site, standard, None) };
            pins.extend(sites.into_iter().map(fast));
        }
        pins
    }

    /// Each group, after the names of its table and of its port.
    fn groups(&self) -> [(&str, &str, &Group); 4] {
        [
            ("reset", "reset_i", &self.reset),
            ("leds", "leds_o", &self.leds),
            ("buttons", "buttons_i", &self.buttons),
            ("tied", "tied_o", &self.tied),
        ]
    }

    fn pin<'a>(
        &self,
        port: String,
        site: &'a Name,
        standard: &'a Option<Name>,
        pull: Option<Pull>,
    ) -> Pin<'a> {
        let usual = if self.device.family == Family::Intel { "3.3-V LVTTL" } else { "LVCMOS33" };
        Pin { port, site, standard: standard.as_deref().unwrap_or(usual), pull, fast: false }
    }

    pub(super) fn check_pins(&self) -> Result<(), BoardError> {
        if let Some((table, ..)) = self.groups().iter().find(|(.., it)| it.pins.len() > MAX_GROUP) {
            return Err(self.invalid(format!("[{table}] may have at most {MAX_GROUP} pins")));
        }
        if let Some(Memory { ba, a, dqm, dq, chip, .. }) = &self.sdram {
            let buses =
                [("ba", ba, 2), ("a", a, chip.row_bits as usize), ("dqm", dqm, 2), ("dq", dq, 16)];
            if let Some((key, pins, width)) =
                buses.iter().find(|(_, pins, width)| pins.len() != *width)
            {
                return Err(self.invalid(format!(
                    "`{key}` in [sdram] needs {width} pins, not {}",
                    pins.len()
                )));
            }
        }
        let pins = self.pins();
        for (n, Pin { port, site, pull, .. }) in pins.iter().enumerate() {
            let twin = pins[..n].iter().find(|other| other.site.eq_ignore_ascii_case(site));
            let problem = if !site.chars().all(|c| c.is_ascii_alphanumeric()) {
                format!("{site:?}, the pin of {port}, must be letters and digits")
            } else if let Some(twin) = twin {
                format!("pin {site} is given to both {} and {port}", twin.port)
            } else if self.device.family == Family::Intel && *pull == Some(Pull::Down) {
                format!("{port} asks for a pull-down, which an Intel device does not have")
            } else {
                continue;
            };
            return Err(self.invalid(problem));
        }
        Ok(())
    }
}

/// Each site with its bit of `port`. A lone pin is a scalar, since tools disagree on what to call
/// the bit of a vector of one.
fn bits<'a>(
    port: &str,
    sites: impl IntoIterator<Item = &'a Name, IntoIter: ExactSizeIterator>,
) -> impl Iterator<Item = (String, &'a Name)> {
    let sites = sites.into_iter();
    let lone = sites.len() == 1;
    sites
        .enumerate()
        .map(move |(bit, site)| (if lone { port.into() } else { format!("{port}[{bit}]") }, site))
}
