//! A text's direction in the model's space, at one byte a dimension.

/// Rounding moves a similarity by under 0.003, and takes a quarter of the room that floats do.
#[derive(Clone, Debug, PartialEq)]
pub struct Vector {
    steps: Box<[i8]>,
    /// Brings `steps` to length one.
    scale: f32,
}

impl Vector {
    /// `None` unless the values are finite and have a direction.
    pub(crate) fn quantise(values: &[f32]) -> Option<Self> {
        if !values.iter().all(|value| value.is_finite()) {
            return None;
        }
        let largest = values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        Self::from_steps(values.iter().map(|value| (value / largest * 127.0).round() as i8).collect())
    }

    fn from_steps(steps: Box<[i8]>) -> Option<Self> {
        let square = dot(&steps, &steps);
        (square > 0).then(|| Self { steps, scale: (square as f32).sqrt().recip() })
    }

    /// Reads what [`Self::as_bytes`] gave. `None` if the bytes are no vector.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Self::from_steps(bytemuck::cast_slice(bytes).into())
    }

    /// The stored form, which is the same on every machine.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.steps)
    }

    /// The cosine: 1 for the same meaning, and near 0 for unrelated texts. Vectors of different models give 0.
    pub fn similarity(&self, other: &Self) -> f32 {
        if self.steps.len() != other.steps.len() {
            return 0.0;
        }
        dot(&self.steps, &other.steps) as f32 * self.scale * other.scale
    }
}

fn dot(a: &[i8], b: &[i8]) -> i32 {
    // Only a damaged cache holds a vector long enough to wrap.
    a.iter().zip(b).fold(0, |sum, (a, b)| sum.wrapping_add(i32::from(*a) * i32::from(*b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_cosine() {
        for (other, cosine) in [([6.0, 8.0], 1.0), ([4.0, 3.0], 0.96), ([-4.0, 3.0], 0.0), ([-0.3, -0.4], -1.0)] {
            let found = Vector::quantise(&[3.0, 4.0]).unwrap().similarity(&Vector::quantise(&other).unwrap());
            assert!((found - cosine).abs() < 0.002, "{other:?} gave {found}");
        }
    }

    #[test]
    fn the_stored_form_reads_back() {
        let vector = Vector::quantise(&[0.5, -1.0, 0.0]).unwrap();
        assert_eq!(vector.as_bytes(), [64, 129, 0]);
        assert_eq!(Vector::from_bytes(vector.as_bytes()).unwrap(), vector);
        assert_eq!(Vector::from_bytes(&[64, 129]).unwrap().similarity(&vector), 0.0);
    }

    #[test]
    fn what_has_no_direction_is_no_vector() {
        assert_eq!(Vector::from_bytes(&[]), None);
        assert_eq!(Vector::quantise(&[0.0, 0.0]), None);
        assert_eq!(Vector::quantise(&[1.0, f32::NAN]), None);
    }
}
