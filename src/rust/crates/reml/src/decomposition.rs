//! Step 1: whiten by the weights, project out the covariates and decompose the kinship, once.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::matmul::matmul;
use faer::traits::RealField;
use faer::{Accum, Col, ColRef, Mat, MatMut, MatRef, Par, Scale};

use crate::marker_space::{Dosages, MarkerRotation, Products, SingleMarkerRotation};
use crate::{Error, Result};

/// Eigenvalues are raised to this share of their mean. With fewer zero eigenvalues than traits, as
/// one clone under two names gives, the likelihood would have no maximum.
pub const EIGENVALUE_FLOOR: f64 = 1e-4;
const NEGATIVE_SHARE_ALLOWED: f64 = 0.05;

/// The map from samples to independent rows, of which row i has the covariance s_i F + E.
#[derive(Clone, Copy)]
pub enum Rotation<'a, T> {
    /// The rows are `vectors'` times the samples. The weights are folded into the vectors.
    Eigenvectors { vectors: MatRef<'a, T>, root_weights: &'a [T] },
    /// Without a kinship, the weighted residuals from the orthonormal `covariates` serve as rows.
    Residuals { covariates: MatRef<'a, T>, root_weights: &'a [T] },
    /// For a kinship of fewer markers than samples.
    Markers(MarkerRotation<'a, T>),
}

impl<T: RealField + Copy + Into<f64>> Rotation<'_, T>
where
    dyn Dosages: Products<T>,
{
    pub fn samples(&self) -> usize {
        self.root_weights().len()
    }

    pub fn root_weights(&self) -> &[T] {
        let (Self::Eigenvectors { root_weights, .. }
        | Self::Residuals { root_weights, .. }
        | Self::Markers(MarkerRotation { root_weights, .. })) = self;
        root_weights
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Eigenvectors { vectors, .. } => vectors.ncols(),
            Self::Residuals { .. } => self.samples(),
            Self::Markers(markers) => self.samples() + markers.loadings.ncols(),
        }
    }

    /// The samples less the covariates.
    pub fn degrees_of_freedom(&self) -> usize {
        match self {
            Self::Eigenvectors { vectors, .. } => vectors.ncols(),
            Self::Residuals { covariates, .. }
            | Self::Markers(MarkerRotation { covariates, .. }) => {
                covariates.nrows() - covariates.ncols()
            }
        }
    }

    /// The degrees of freedom that each row stands for: less than one where it is a residual.
    pub fn row_shares(&self) -> Vec<f64> {
        let residuals = if matches!(self, Self::Eigenvectors { .. }) { 0 } else { self.samples() };
        let lacking = (self.rows() - self.degrees_of_freedom()) as f64 / self.samples() as f64;
        (0..self.rows()).map(|row| if row < residuals { 1.0 - lacking } else { 1.0 }).collect()
    }

    pub fn apply(&self, columns: MatRef<T>, mut rotated: MatMut<T>) {
        match *self {
            Self::Eigenvectors { vectors, .. } => {
                matmul(
                    rotated,
                    Accum::Replace,
                    vectors.transpose(),
                    columns,
                    T::one_impl(),
                    Par::Seq,
                );
            }
            Self::Residuals { covariates, root_weights } => {
                rotated.copy_from(ColRef::from_slice(root_weights).as_diagonal() * columns);
                take_out(covariates, rotated);
            }
            Self::Markers(markers) => markers.apply(columns, rotated),
        }
    }

    pub fn of(&self, columns: MatRef<T>) -> Mat<T> {
        let mut rotated = Mat::zeros(self.rows(), columns.ncols());
        self.apply(columns, rotated.as_mut());
        rotated
    }

    /// From the rows to the weighted samples. It keeps lengths and angles.
    pub fn back(&self, rows: MatRef<T>) -> Mat<T> {
        match *self {
            Self::Eigenvectors { vectors, root_weights } => {
                let (inverse, mut samples): (Vec<T>, _) =
                    (root_weights.iter().map(T::recip_impl).collect(), vectors * rows);
                scale_rows(samples.as_mut(), &inverse);
                samples
            }
            Self::Residuals { .. } => rows.to_owned(),
            Self::Markers(markers) => markers.back(rows),
        }
    }
}

/// Leaves the residuals of `columns` from the orthonormal `covariates`.
pub fn take_out<T: RealField>(covariates: MatRef<T>, columns: MatMut<T>) {
    let slopes = covariates.transpose() * columns.as_ref();
    matmul(columns, Accum::Add, covariates, slopes, -T::one_impl(), Par::Seq);
}

impl Rotation<'_, f64> {
    /// The diagonal among the weighted samples of each column of `values`, which is a diagonal
    /// matrix among the rows.
    pub fn diagonals(&self, values: MatRef<f64>) -> Mat<f64> {
        let mut diagonals = Mat::zeros(self.samples(), values.ncols());
        match *self {
            Self::Eigenvectors { vectors, root_weights } => {
                const AT_ONCE: usize = 32;
                for first in (0..vectors.ncols()).step_by(AT_ONCE) {
                    let rows = first..vectors.ncols().min(first + AT_ONCE);
                    let squares = faer::zip!(vectors.get(.., rows.clone()))
                        .map(|faer::unzip!(entry)| entry * entry);
                    matmul(
                        &mut diagonals,
                        Accum::Add,
                        squares,
                        values.get(rows, ..),
                        1.0,
                        Par::Seq,
                    );
                }
                let unweighted: Vec<f64> = root_weights.iter().map(|root| root.powi(-2)).collect();
                scale_rows(diagonals.as_mut(), &unweighted);
            }
            Self::Residuals { covariates, .. } => {
                let left: Col<f64> =
                    covariates.row_iter().map(|own| 1.0 - own.squared_norm_l2()).collect();
                diagonals.copy_from(left.as_diagonal() * values);
            }
            Self::Markers(markers) => diagonals = markers.diagonals(values),
        }
        faer::zip!(&diagonals).map(|faer::unzip!(cell)| cell.max(f64::EPSILON))
    }

    /// The factor by which a typical column's sum of squares grows.
    pub fn mean_weight(&self) -> f64 {
        match self {
            Self::Eigenvectors { vectors, .. } => vectors.squared_norm_l2() / self.rows() as f64,
            _ => ColRef::from_slice(self.root_weights()).squared_norm_l2() / self.samples() as f64,
        }
    }
}

/// A rotation in single precision, which is twice as fast and accurate enough for markers.
pub enum SingleRotation {
    Eigenvectors {
        /// This is the layout that the matrix product reads fastest. Further rows follow the `rows`
        /// of the eigenvectors, and give a column's products with the partners.
        transposed: Mat<f32>,
        rows: usize,
        /// The sum of each row.
        of_ones: Vec<f32>,
        root_weights: Vec<f32>,
    },
    Residuals {
        covariates: Mat<f32>,
        root_weights: Vec<f32>,
    },
    Markers(Box<SingleMarkerRotation>),
}

impl SingleRotation {
    /// The rows of the `partners` are what rotated columns will be multiplied by.
    pub fn new(rotation: Rotation<f64>, partners: &[MatRef<f32>]) -> Self {
        let root_weights = rotation.root_weights().iter().map(|&root| root as f32).collect();
        match rotation {
            Rotation::Eigenvectors { vectors, .. } => {
                let (rows, further) = (vectors.ncols(), partners.iter().map(|own| own.nrows()));
                let mut transposed = Mat::zeros(rows + further.sum::<usize>(), vectors.nrows());
                let (mut own, mut below) = transposed.split_at_row_mut(rows);
                faer::zip!(&mut own, vectors.transpose())
                    .for_each(|faer::unzip!(cell, entry)| *cell = *entry as f32);
                for partners in partners {
                    let products;
                    (products, below) = below.split_at_row_mut(partners.nrows());
                    matmul(products, Accum::Replace, partners, &own, 1.0, Par::Seq);
                }
                let mut sums = vec![0.0; transposed.nrows()];
                for sample in 0..transposed.ncols() {
                    let entries = sums.iter_mut().zip(transposed.col_as_slice(sample));
                    entries.for_each(|(sum, &entry)| *sum += f64::from(entry));
                }
                let of_ones = sums.into_iter().map(|sum| sum as f32).collect();
                Self::Eigenvectors { transposed, rows, of_ones, root_weights }
            }
            Rotation::Residuals { covariates, .. } => {
                Self::Residuals { covariates: single(covariates), root_weights }
            }
            Rotation::Markers(markers) => Self::Markers(SingleMarkerRotation::new(markers).into()),
        }
    }

    pub fn view(&self) -> Rotation<'_, f32> {
        match self {
            Self::Eigenvectors { transposed, rows, root_weights, .. } => {
                let vectors = transposed.subrows(0, *rows).transpose();
                Rotation::Eigenvectors { vectors, root_weights }
            }
            Self::Residuals { covariates, root_weights } => {
                Rotation::Residuals { covariates: covariates.as_ref(), root_weights }
            }
            Self::Markers(markers) => Rotation::Markers(markers.view()),
        }
    }
}

pub fn double(matrix: MatRef<f32>) -> Mat<f64> {
    faer::zip!(matrix).map(|faer::unzip!(cell)| f64::from(*cell))
}

pub fn single(matrix: MatRef<f64>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)] as f32)
}

pub fn slice<T>(column: ColRef<'_, T>) -> &[T] {
    column.try_as_col_major().expect("a matrix is stored by columns").as_slice()
}

pub struct Decomposition {
    /// Ascending, and raised to the floor.
    pub eigenvalues: Vec<f64>,
    /// The first columns belong to the covariates.
    all_vectors: Mat<f64>,
    /// How many eigenvalues were raised, and the lowest before that.
    pub raised: usize,
    pub lowest: f64,
}

impl Decomposition {
    /// `covariates` is an orthonormal basis of the covariates times `root_weights`.
    pub fn new(
        mut kinship: Mat<f64>,
        root_weights: &[f64],
        covariates: MatRef<f64>,
    ) -> Result<Self> {
        let (samples, projected) = covariates.shape();
        scale_rows(kinship.as_mut(), root_weights);
        scale_rows(kinship.as_mut().transpose_mut(), root_weights);
        let whole_trace = kinship.diagonal().column_vector().sum();
        project(&mut kinship, covariates);

        let (values, mut all_vectors) = eigen(kinship.as_ref())?;
        scale_rows(all_vectors.as_mut(), root_weights);
        let values = &values[projected..];
        let negative: f64 = values.iter().map(|value| (-value).max(0.0)).sum();
        if negative > NEGATIVE_SHARE_ALLOWED * whole_trace {
            return Err(Error::IndefiniteKinship(negative / whole_trace));
        }
        let trace: f64 = values.iter().sum();
        if trace <= 1e-8 * whole_trace {
            return Err(Error::EmptyKinship);
        }
        let floor = EIGENVALUE_FLOOR * trace / (samples - projected) as f64;
        Ok(Self {
            eigenvalues: values.iter().map(|value| value.max(floor)).collect(),
            all_vectors,
            raised: values.iter().filter(|&&value| value < floor).count(),
            lowest: values[0],
        })
    }

    /// Samples by rows, with the weights folded in.
    pub fn vectors(&self) -> MatRef<'_, f64> {
        self.all_vectors.get(.., self.all_vectors.ncols() - self.eigenvalues.len()..)
    }
}

fn scale_rows<T: RealField + Copy>(matrix: MatMut<T>, factors: &[T]) {
    let factors = MatRef::from_repeated_col(ColRef::from_slice(factors), matrix.ncols());
    faer::zip!(matrix, factors).for_each(|faer::unzip!(cell, factor)| *cell *= *factor);
}

/// K becomes (I − QQ') K (I − QQ') − c QQ'. The shift c puts the covariates' eigenvalues first.
fn project(kinship: &mut Mat<f64>, covariates: MatRef<f64>) {
    let along = &*kinship * covariates;
    let shift = Scale(2.0 * kinship.norm_l2()) * covariates;
    let half = &along - Scale(0.5) * (covariates * (covariates.transpose() * &along) - shift);
    matmul(kinship.as_mut(), Accum::Add, &half, covariates.transpose(), -1.0, Par::Seq);
    matmul(kinship.as_mut(), Accum::Add, covariates, half.transpose(), -1.0, Par::Seq);
}

pub fn eigen(matrix: MatRef<f64>) -> Result<(Vec<f64>, Mat<f64>)> {
    let size = matrix.nrows();
    // The split into tasks decides the rounding, so it follows the size and not the threads.
    let tasks = if size < 256 { Par::Seq } else { Par::rayon((size / 1024).clamp(1, 8) * 2) };
    let (mut values, mut vectors) = (Diag::zeros(size), Mat::zeros(size, size));
    let scratch =
        self_adjoint_evd_scratch::<f64>(size, ComputeEigenvectors::Yes, tasks, Default::default());
    let mut scratch = MemBuffer::new(scratch);
    self_adjoint_evd(
        matrix,
        values.as_mut(),
        Some(vectors.as_mut()),
        tasks,
        MemStack::new(&mut scratch),
        Default::default(),
    )
    .map_err(|_| Error::Eigenvalues)?;
    Ok((values.column_vector().iter().copied().collect(), vectors))
}
