// The reference workload and five hard models for OpenModelica, the compiled peer. Their twins are the diagrams here
// and ../rov_pid.yaml.

model RovPid
  constant Real mass = 113.2, righting = mass * 9.81 * 0.048, h = 0.01, pi = 3.141592653589793;
  constant Real M[6] = {mass + 21.14, mass + 51.70, mass + 92.45, 6.1 + 3.62, 5.98 + 2.64, 5.517 + 2.30};
  constant Real linear[6] = {253, 1029, 1029, 97.78, 142.22, 71.11};
  constant Real quadratic[6] = {423.8, 747.8, 735.0, 99.7, 126.8, 62.3};
  constant Real goal[4] = {20, 10, 20, 0.5}, limit[4] = {500, 500, 500, 50};
  constant Real kp[4] = {300, 600, 600, 60}, ki[4] = {20, 40, 40, 5}, kd[4] = {100, 100, 100, 10};
  parameter Real speed = 0.2;
  parameter Real current[3] = speed * {cos(0.3) * cos(0.5), sin(0.5), sin(0.3) * cos(0.5)};
  Real p[3](each fixed = true), q[4](start = {1, 0, 0, 0}, each fixed = true), v[3](each fixed = true), w[3](each fixed = true);
  Real R[3, 3], water[3], r[3], drag[3], spin[3];
  discrete Real measured[4](each fixed = true), total[4](each fixed = true), wanted[4], u[4], force[3];
equation
  R = [1 - 2 * (q[3]^2 + q[4]^2), 2 * (q[2] * q[3] - q[4] * q[1]), 2 * (q[2] * q[4] + q[3] * q[1]);
       2 * (q[2] * q[3] + q[4] * q[1]), 1 - 2 * (q[2]^2 + q[4]^2), 2 * (q[3] * q[4] - q[2] * q[1]);
       2 * (q[2] * q[4] - q[3] * q[1]), 2 * (q[3] * q[4] + q[2] * q[1]), 1 - 2 * (q[2]^2 + q[3]^2)];
  water = current * R;
  r = v - water;
  drag = (linear[1:3] + quadratic[1:3] .* abs(r)) .* r;
  spin = (linear[4:6] + quadratic[4:6] .* abs(w)) .* w;
  der(p) = R * v;
  der(q) = 0.5 * cat(1, {-q[2:4] * w}, q[1] * w + cross(q[2:4], w));
  der(v) = (force - cross(w, M[1:3] .* r) - drag) ./ M[1:3] + cross(water, w);
  der(w) = ({0, 0, u[4]} - cross(w, M[4:6] .* w) - cross(r, M[1:3] .* r) - spin - righting * {R[3, 2], -R[3, 1], 0}) ./ M[4:6];
  when sample(0, h) then
    measured = {p[1], p[2], p[3], atan2(R[2, 1], R[1, 1])};
    for i in 1:4 loop
      wanted[i] = kp[i] * (goal[i] - measured[i]) + pre(total[i]) - kd[i] / h * (measured[i] - pre(measured[i]));
      u[i] = min(limit[i], max(-limit[i], wanted[i]));
      total[i] = pre(total[i]) + (if (wanted[i] - u[i]) * (goal[i] - measured[i]) <= 0 then ki[i] * h * (goal[i] - measured[i]) else 0);
    end for;
    force = u[1:3] * R;
  end when;
  annotation(experiment(StopTime = 200, Interval = 0.1));
end RovPid;

model Robertson
  Real a(start = 1, fixed = true), b(fixed = true, nominal = 1e-5), c(fixed = true);
equation
  der(a) = -0.04 * a + 1e4 * b * c;
  der(b) = 0.04 * a - 1e4 * b * c - 3e7 * b^2;
  der(c) = 3e7 * b^2;
  annotation(experiment(StopTime = 40, Interval = 0.1));
end Robertson;

model StiffVanDerPol
  Real x(start = 2, fixed = true), v(fixed = true);
equation
  der(x) = v;
  der(v) = 1000 * (1 - x^2) * v - x;
  annotation(experiment(StopTime = 3000, Interval = 1));
end StiffVanDerPol;

model Ball
  Real height(start = 10, fixed = true), speed(fixed = true);
equation
  der(height) = speed;
  der(speed) = -9.81;
  when height <= 0 then
    reinit(speed, -0.99 * pre(speed));
  end when;
  annotation(experiment(StopTime = 200, Interval = 0.1));
end Ball;

model Buck
  Real i(fixed = true), v(fixed = true);
  Boolean on(start = true, fixed = true);
equation
  when sample(0, 1e-5) then
    on = true;
  elsewhen sample(0.437e-5, 1e-5) then
    on = false;
  end when;
  der(i) = ((if on then 12 else 0) - v) / 100e-6;
  der(v) = (i - v / 2) / 100e-6;
  annotation(experiment(StopTime = 0.05, Interval = 1e-5));
end Buck;

model Rectifier
  Real v(fixed = true), i, drop;
equation
  5 * sin(100 * 3.141592653589793 * time) = 10 * i + drop + v;
  i = 1e-9 * (exp(drop / 0.05) - 1);
  der(v) = (i - v / 1000) / 100e-6;
  annotation(experiment(StopTime = 1, Interval = 1e-3));
end Rectifier;

// Three more, to which nothing has been tuned.

model Cylinder
  Real p(fixed = true, nominal = 1e6), v(fixed = true), x(fixed = true);
equation
  der(p) = 1.4e9 / (2e-5 + 1e-3 * x) * (2e-7 * sign(1e7 - p) * sqrt(abs(1e7 - p)) - 1e-3 * v);
  der(v) = (p * 1e-3 - 5e4 * x - 500 * v) / 20;
  der(x) = v;
  annotation(experiment(StopTime = 0.3, Interval = 2e-3));
end Cylinder;

model Thermostat
  Real T(start = 15, fixed = true);
  Boolean hot(start = false, fixed = true);
equation
  when T >= 21 then
    hot = true;
  elsewhen T <= 19 then
    hot = false;
  end when;
  der(T) = ((if hot then 10 else 30) - T) / 100;
  annotation(experiment(StopTime = 600, Interval = 5));
end Thermostat;

model Orbit
  constant Real pi = 3.141592653589793;
  Real x(start = 0.1, fixed = true), y(fixed = true), u(fixed = true), v(start = 2 * pi * sqrt(19), fixed = true);
equation
  der(x) = u;
  der(y) = v;
  der(u) = -4 * pi^2 * x / sqrt(x^2 + y^2)^3;
  der(v) = -4 * pi^2 * y / sqrt(x^2 + y^2)^3;
  annotation(experiment(StopTime = 20.5, Interval = 0.05));
end Orbit;
