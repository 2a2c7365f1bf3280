//! Which pin each port of the top level goes to.

use serde::Serialize;

use super::{Board, BoardError, Family, Name, Pull};

/// LEDs and buttons are bits of an integer that is positive on the narrowest core.
const MAX_GROUP: usize = 15;

#[derive(Clone, Debug, Serialize)]
pub struct Pin<'a> {
    pub port: String,
    pub site: &'a str,
    pub standard: &'a str,
    pub pull: Option<Pull>,
}

impl Board {
    pub fn pins(&self) -> Vec<Pin<'_>> {
        let Board { oscillator, uart, .. } = self;
        let mut pins = vec![
            self.pin("clk_i".into(), &oscillator.pin, &oscillator.standard, None),
            // An unplugged line must read as idle.
            self.pin("uart_rx_i".into(), &uart.rx, &uart.standard, Some(Pull::Up)),
            self.pin("uart_tx_o".into(), &uart.tx, &uart.standard, None),
        ];
        let groups =
            [("reset_i", &self.reset), ("leds_o", &self.leds), ("buttons_i", &self.buttons)];
        for (port, group) in groups {
            for (bit, site) in group.pins.iter().enumerate() {
                // A lone pin is a scalar: tools disagree on what to call the bit of a vector of one.
                let port =
                    if group.pins.len() == 1 { port.into() } else { format!("{port}[{bit}]") };
                pins.push(self.pin(port, site, &group.standard, group.pull));
            }
        }
        pins
    }

    fn pin<'a>(
        &self,
        port: String,
        site: &'a Name,
        standard: &'a Option<Name>,
        pull: Option<Pull>,
    ) -> Pin<'a> {
        let usual = if self.device.family == Family::Intel { "3.3-V LVTTL" } else { "LVCMOS33" };
        Pin { port, site, standard: standard.as_deref().unwrap_or(usual), pull }
    }

    pub(super) fn check_pins(&self) -> Result<(), BoardError> {
        let groups = [("reset", &self.reset), ("leds", &self.leds), ("buttons", &self.buttons)];
        if let Some((table, _)) = groups.iter().find(|(_, group)| group.pins.len() > MAX_GROUP) {
            return Err(self.invalid(format!("[{table}] may have at most {MAX_GROUP} pins")));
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
