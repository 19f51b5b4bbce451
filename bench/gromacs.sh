#!/usr/bin/env bash
# Runs a box of water in GROMACS, on its CPU path and then through wavetank's OpenCL, and compares the energies.
# `./dev gromacs` calls it. usage: gromacs.sh GMX WAVETANK [OPTIONS]
set -euo pipefail
gmx=$(realpath "$1")
wavetank=$(realpath "$2")
shift 2

usage() {
  cat <<'EOF'
usage: ./dev gromacs [OPTIONS]

  --gpu NAME    the GPU to present; repeatable (default: gfx900 and gfx90a)
  --check       run under `wavetank check`
  --box NM      the box's edge (default 2.1, which holds 891 atoms)
  --steps N     also time N steps, half of them as a warm-up (default 0)
EOF
}

gpus=() command=run box=2.1 steps=0
while (($# > 0)); do
  case $1 in
    --gpu) gpus+=("${2:?}") && shift ;;
    --box) box=${2:?} && shift ;;
    --steps) steps=${2:?} && shift ;;
    --check) command=check ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done
((${#gpus[@]} > 0)) || gpus=(gfx900 gfx90a)

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# GROMACS is talkative, so its output is shown only on failure, and wavetank's always.
quietly() {
  local status=0
  "$@" >output 2>&1 || status=$?
  if ((status != 0 && status != 66)); then cat output >&2; else sed -n '/^wavetank: /,/^$/p' output >&2; fi
  return $status
}

prepare() {
  printf '%s\n' integrator=md dt=0.001 coulombtype=PME rcoulomb=0.9 rvdw=0.9 gen-vel=yes gen-temp=300 gen-seed=1 \
    "${@:2}" >"$1.mdp"
  quietly "$gmx" grompp -f "$1.mdp" -c water.gro -p water.top -o "$1.tpr"
}

# simulate INPUT cpu|GPU [MDRUN OPTIONS]
simulate() {
  local where=cpu launcher=()
  if [[ $2 != cpu ]]; then where=gpu launcher=("$wavetank" "$command" --gpu "$2" --); fi
  quietly "${launcher[@]}" "$gmx" mdrun -s "$1.tpr" -deffnm "$1-$2" -ntmpi 1 -ntomp 1 -nb $where -pme $where \
    -notunepme "${@:3}"
}

energies() {
  printf '%s\n' LJ-\(SR\) Coulomb-\(SR\) Coul.-recip. Potential Kinetic-En. '' |
    quietly "$gmx" energy -f "short-$1.edr" -o "$1.xvg" -xvg none
}

compare() {
  paste cpu.xvg "$1.xvg" | awk -v gpu="$1" '
    NF != 12 || /nan|inf/ { broken = 1 }
    {
      for (i = 2; i <= 6; ++i) {
        difference = ($(i + 6) - $i) / $i
        if (difference < 0) difference = -difference
        if (difference > worst) worst = difference
      }
    }
    END {
      good = !broken && NR == 21 && worst <= 1e-3
      printf "%s: 5 energies at %d steps differ from the CPU path by at most %.1e: %s\n", gpu, NR, worst,
        good ? "PASS" : "FAIL"
      exit !good
    }'
}

# A step is 1 fs, so the log's nanoseconds a day give its time.
timeSteps() {
  simulate long "$1" -resethway -noconfout
  awk -v name="$1" '/^Performance:/ { printf "%s: %.3f ms a step\n", name, 86.4 / $2 }' "long-$1.log"
}

printf '%s\n' '#include "oplsaa.ff/forcefield.itp"' '#include "oplsaa.ff/spce.itp"' '[ system ]' water \
  '[ molecules ]' >water.top
quietly "$gmx" solvate -cs spc216.gro -box "$box" "$box" "$box" -o water.gro -p water.top
echo "$(sed -n '2s/ //gp' water.gro) atoms"
prepare short nsteps=20 nstcalcenergy=1 nstenergy=1
simulate short cpu
energies cpu

result=0
for gpu in "${gpus[@]}"; do
  simulate short "$gpu" || result=$?
  energies "$gpu"
  compare "$gpu" || result=1
done

if ((steps > 0)); then
  prepare long nsteps="$steps"
  for where in cpu "${gpus[@]}"; do timeSteps "$where"; done
fi
exit $result
