//! Decimal numbers of any precision, with the scales and the rounding of Java's `BigDecimal`.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::float::FloatCore;
use num_traits::{Signed, Zero};

/// The most digits that a number may have. Multiplying, dividing and printing take time by their square.
pub const MAX_DIGITS: usize = 10_000;
/// The bits of a number of [`MAX_DIGITS`].
pub const MAX_BITS: u64 = 33_220;

/// Why a computation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecimalError {
    #[error("a BigInteger or BigDecimal would have more than [{MAX_DIGITS}] digits")]
    TooLarge,
    #[error("not a decimal number")]
    Malformed,
    #[error("Rounding necessary")]
    RoundingNecessary,
    #[error("Non-terminating decimal expansion; no exact representable decimal result.")]
    NonTerminating,
    #[error("Division by zero")]
    DivisionByZero,
    #[error("Division undefined")]
    DivisionUndefined,
}

type Computed<T = Decimal> = Result<T, DecimalError>;

/// Which way to go when digits are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    Unnecessary,
}

/// How many significant digits to keep; zero keeps all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    pub precision: i64,
    pub rounding: Rounding,
}

impl Context {
    pub const UNLIMITED: Self = Self { precision: 0, rounding: Rounding::HalfUp };
}

/// `unscaled` divided by ten to the power of `scale`.
#[derive(Clone, Debug)]
pub struct Decimal {
    pub unscaled: BigInt,
    pub scale: i64,
}

impl<T: Into<BigInt>> From<T> for Decimal {
    fn from(whole: T) -> Self {
        Self { unscaled: whole.into(), scale: 0 }
    }
}

/// Fails unless a number of `bits` is within the limit.
pub fn allow_bits(bits: u64) -> Computed<()> {
    if bits > MAX_BITS { Err(DecimalError::TooLarge) } else { Ok(()) }
}

fn ten_to(power: i64) -> Computed<BigInt> {
    if power > 2 * MAX_DIGITS as i64 { Err(DecimalError::TooLarge) } else { Ok(BigInt::from(10).pow(power as u32)) }
}

/// A number as it is written. Unlike a [`Decimal`], it is read in time by its length.
pub struct Numeral {
    is_negative: bool,
    digits: String,
    scale: i64,
}

impl Numeral {
    /// Reads `-1.50` or `15e-1`.
    pub fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) =
            unsigned.split_once('e').or_else(|| unsigned.split_once('E')).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (digits, scale) =
            ([whole, fraction].concat(), fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?));
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then_some(Self { is_negative: text.starts_with('-'), digits, scale })
    }

    /// The last 64 bits of the whole part, which depend on its last 64 digits alone.
    pub fn low_bits(&self) -> i64 {
        let whole = &self.digits.as_bytes()[..self.digits.len().saturating_sub(self.scale.max(0) as usize)];
        let digits = whole[whole.len().saturating_sub(64)..].iter().map(|digit| i64::from(digit - b'0'));
        let bits = digits.fold(0i64, |bits, digit| bits.wrapping_mul(10).wrapping_add(digit));
        bits.wrapping_mul(10i64.wrapping_pow((-self.scale).clamp(0, 64) as u32)).wrapping_mul(if self.is_negative {
            -1
        } else {
            1
        })
    }

    /// The place of the first digit and the digits that matter; `None` for zero.
    fn magnitude(&self) -> Option<(i64, &str)> {
        let digits = self.digits.trim_start_matches('0');
        (!digits.is_empty()).then(|| (digits.len() as i64 - self.scale, digits.trim_end_matches('0')))
    }

    /// The order by value, in which `2.0` equals `2.00`.
    pub fn compare(&self, other: &Self) -> Ordering {
        let (left, right) = (self.magnitude(), other.magnitude());
        match (self.is_negative && left.is_some(), other.is_negative && right.is_some()) {
            (false, false) => left.cmp(&right),
            (true, true) => right.cmp(&left),
            (left_is_negative, right_is_negative) => right_is_negative.cmp(&left_is_negative),
        }
    }
}

impl Decimal {
    /// Reads a [`Numeral`].
    pub fn parse(text: &str) -> Computed<Self> {
        let Numeral { is_negative, digits, scale } = Numeral::parse(text).ok_or(DecimalError::Malformed)?;
        if digits.trim_start_matches('0').len() > MAX_DIGITS + 1 {
            return Err(DecimalError::TooLarge);
        }
        let magnitude: BigInt = digits.parse().map_err(|_| DecimalError::Malformed)?;
        Ok(Self { unscaled: if is_negative { -magnitude } else { magnitude }, scale })
    }

    /// All the digits of a finite double, of which `0.1` has fifty-five.
    pub fn exactly(number: f64) -> Self {
        let (mantissa, exponent, sign) = FloatCore::integer_decode(number);
        let (mantissa, halvings) = (BigInt::from(mantissa) * sign, u32::from(exponent.min(0).unsigned_abs()));
        Self { unscaled: (mantissa << exponent.max(0)) * BigInt::from(5).pow(halvings), scale: halvings.into() }
    }

    /// The digits of `unscaled`.
    pub fn digits(&self) -> String {
        self.unscaled.magnitude().to_string()
    }

    /// How many digits `unscaled` has.
    pub fn precision(&self) -> i64 {
        self.digits().len() as i64
    }

    /// The power of ten of the first digit.
    pub fn exponent(&self) -> i64 {
        self.precision() - 1 - self.scale
    }

    /// The number times ten to the power of `places`.
    pub fn shifted(self, places: i64) -> Self {
        Self { scale: self.scale - places, ..self }
    }

    /// The number with `scale` digits after its point.
    pub fn with_scale(&self, scale: i64, rounding: Rounding) -> Computed<Self> {
        if scale >= self.scale {
            let factor = if self.unscaled.is_zero() { BigInt::ZERO } else { ten_to(scale - self.scale)? };
            return Ok(Self { unscaled: &self.unscaled * factor, scale });
        }
        // Dropping more digits than there are rounds the same way however many more.
        let unit = ten_to((self.scale - scale).min(self.precision() + 1))?;
        let (kept, dropped) = self.unscaled.div_rem(&unit);
        let against_half = (dropped.abs() * 2u8).cmp(&unit);
        let goes_outward = match rounding {
            _ if dropped.is_zero() => false,
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => dropped.is_positive(),
            Rounding::Floor => dropped.is_negative(),
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfDown => against_half.is_gt(),
            Rounding::HalfEven => against_half.is_gt() || against_half.is_eq() && kept.is_odd(),
            Rounding::Unnecessary => return Err(DecimalError::RoundingNecessary),
        };
        Ok(Self { unscaled: if goes_outward { kept + dropped.signum() } else { kept }, scale })
    }

    /// The number with no more significant digits than `context` allows.
    pub fn rounded(self, context: Context) -> Computed<Self> {
        match (context.precision > 0).then(|| self.precision() - context.precision) {
            // Rounding 999 up makes another digit, hence the second turn.
            Some(excess @ 1..) => self.with_scale(self.scale - excess, context.rounding)?.rounded(context),
            _ => Ok(self),
        }
    }

    /// The same number with a scale as near to `scale` as trailing zeros allow.
    pub fn stripped_to(self, scale: i64) -> Computed<Self> {
        let zeros = self.digits().bytes().rev().take_while(|digit| *digit == b'0').count() as i64;
        self.with_scale(if self.unscaled.is_zero() { scale } else { scale.max(self.scale - zeros) }, Rounding::Down)
    }

    /// The exact sum.
    pub fn plus(&self, other: &Self) -> Computed<Self> {
        let scale = self.scale.max(other.scale);
        let [left, right] = [self, other].map(|term| term.with_scale(scale, Rounding::Down));
        Ok(Self { unscaled: left?.unscaled + right?.unscaled, scale })
    }

    /// The exact difference.
    pub fn minus(&self, other: &Self) -> Computed<Self> {
        self.plus(&Self { unscaled: -&other.unscaled, scale: other.scale })
    }

    /// The exact product.
    pub fn times(&self, other: &Self) -> Self {
        Self { unscaled: &self.unscaled * &other.unscaled, scale: self.scale + other.scale }
    }

    /// The quotient to `extra` digits beyond the difference of the scales, and whether that is all of it.
    fn quotient(&self, divisor: &Self, extra: i64) -> Computed<(Self, bool)> {
        match (self.unscaled.is_zero(), divisor.unscaled.is_zero()) {
            (true, true) => return Err(DecimalError::DivisionUndefined),
            (false, true) => return Err(DecimalError::DivisionByZero),
            _ => {}
        }
        let (unscaled, rest) = (&self.unscaled * ten_to(extra)?).div_rem(&divisor.unscaled);
        Ok((Self { unscaled, scale: self.scale - divisor.scale + extra }, rest.is_zero()))
    }

    /// The quotient, with no more trailing zeros than the scales call for.
    pub fn divided(&self, divisor: &Self, context: Context) -> Computed<Self> {
        let extra = match context.precision {
            // A quotient that ends at all ends after one digit for each factor two or five of the divisor.
            0 => divisor.unscaled.bits() as i64,
            precision => (precision + divisor.precision() - self.precision() + 1).max(0),
        };
        match self.quotient(divisor, extra)? {
            (exact, true) => exact.stripped_to(self.scale - divisor.scale)?.rounded(context),
            _ if context.precision == 0 => Err(DecimalError::NonTerminating),
            // A last digit that is not zero stands for all that follow, so that it rounds as they would.
            (Self { unscaled, scale }, false) => {
                Self { unscaled: &unscaled * 10u8 + unscaled.signum(), scale: scale + 1 }.rounded(context)
            }
        }
    }

    /// The whole part of the quotient.
    pub fn divided_whole(&self, divisor: &Self) -> Computed<Self> {
        let scale = self.scale - divisor.scale;
        self.quotient(divisor, (-scale).max(0))?.0.with_scale(0, Rounding::Down)?.stripped_to(scale)
    }

    /// The digits before the point and those after it.
    pub fn whole_and_fraction(&self) -> Computed<(String, String)> {
        if self.scale.unsigned_abs() > MAX_DIGITS as u64 {
            return Err(DecimalError::TooLarge);
        }
        let decimals = self.scale.max(0);
        let mut whole = format!("{:0>1$}", self.with_scale(decimals, Rounding::Down)?.digits(), decimals as usize + 1);
        let fraction = whole.split_off(whole.len() - decimals as usize);
        Ok((whole, fraction))
    }

    /// The number without an exponent.
    pub fn plain(&self) -> Computed<String> {
        let (whole, fraction) = self.whole_and_fraction()?;
        let (sign, point) = (if self.unscaled.is_negative() { "-" } else { "" }, if self.scale > 0 { "." } else { "" });
        Ok([sign, &whole, point, &fraction].concat())
    }

    /// The number with an exponent that is a multiple of `step`, if it needs one.
    pub fn scientific(&self, step: i64) -> Computed<String> {
        let exponent = self.exponent();
        if self.scale >= 0 && exponent >= -6 {
            return self.plain();
        }
        let exponent = exponent - exponent.rem_euclid(step);
        let mantissa = self.clone().shifted(-exponent).plain()?;
        Ok(if exponent == 0 { mantissa } else { format!("{mantissa}E{exponent:+}") })
    }
}

impl fmt::Display for Context {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode = format!("{:?}", self.rounding).to_uppercase().replace("HALF", "HALF_");
        write!(out, "precision={} roundingMode={mode}", self.precision)
    }
}
