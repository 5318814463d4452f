title: Least squares on the two Snapir test missions
description: Needs the data, from `seablocks fetch snapir`.
time: {step: 0.01, stop: 399}

blocks:
  mission12: {type: parts/snapir_beams.yaml, mission: 12}
  mission13: {type: parts/snapir_beams.yaml, mission: 13}
  estimate12: {type: LeastSquares}
  estimate13: {type: LeastSquares}
  estimate: {type: Mux}
  truth: {type: Mux}
  rmse: {type: RMSE}
  mae: {type: MAE}
  r2: {type: R2}
  vaf: {type: VAF}
  rmse_by_axis: {type: RMSE, pooled: false}

connections:
  - mission12 -> estimate12
  - mission13 -> estimate13
  - estimate12.velocity -> estimate.in1
  - estimate13.velocity -> estimate.in2
  - mission12.truth -> truth.in1
  - mission13.truth -> truth.in2
  - estimate -> rmse.estimate, mae.estimate, r2.estimate, vaf.estimate, rmse_by_axis.estimate
  - truth -> rmse.truth, mae.truth, r2.truth, vaf.truth, rmse_by_axis.truth

record: [mission12.truth, estimate12.velocity, mission13.truth, estimate13.velocity]
report: {rmse: rmse, mae: mae, r2: r2, vaf: vaf, rmse_by_axis: rmse_by_axis}
