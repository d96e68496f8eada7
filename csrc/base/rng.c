#include "base/rng.h"

#include <string.h>

ho_rng ho_rng_seeded(uint64_t seed, uint64_t stream)
{
    ho_rng rng = {0};
    uint64_t counter = ho_mix(seed) ^ ho_mix(~stream);
    for (size_t i = 0; i < 4; i++) rng.word[i] = ho_mix(counter += 0x9e3779b97f4a7c15u);
    return rng;
}

/* Widths of 128 layers of equal area under exp(-x^2 / 2), from the base, which takes in the tail
 * beyond the second entry, to the peak. */
const double ho_ziggurat[HO_LAYERS + 1] = {
    3.7130862467404, 3.4426198558967, 3.2230849845786, 3.0832288582142, 2.9786962526450,
    2.8943440070187, 2.8231253505460, 2.7611693723842, 2.7061135731187, 2.6564064112582,
    2.6109722484286, 2.5690336259216, 2.5300096723855, 2.4934545220920, 2.4590181774084,
    2.4264206455302, 2.3954342780075, 2.3658713701140, 2.3375752413355, 2.3104136836950,
    2.2842740596737, 2.2590595738653, 2.2346863955871, 2.2110814088747, 2.1881804320720,
    2.1659267937448, 2.1442701823563, 2.1231657086698, 2.1025731351850, 2.0824562379877,
    2.0627822745040, 2.0435215366507, 2.0246469733729, 2.0061338699590, 1.9879595741231,
    1.9701032608497, 1.9525457295489, 1.9352692282919, 1.9182573008597, 1.9014946531003,
    1.8849670357029, 1.8686611409895, 1.8525645117231, 1.8366654602534, 1.8209529965910,
    1.8054167642140, 1.7900469825946, 1.7748343955808, 1.7597702248942, 1.7448461281084,
    1.7300541605582, 1.7153867407081, 1.7008366185643, 1.6863968467735, 1.6720607540919,
    1.6578219209482, 1.6436741568570, 1.6296114794647, 1.6156280950371, 1.6017183802153,
    1.5878768648844, 1.5740982160168, 1.5603772223598, 1.5467087798535, 1.5330878776676,
    1.5195095847594, 1.5059690368566, 1.4924614237746, 1.4789819769831, 1.4655259573358,
    1.4520886428822, 1.4386653166775, 1.4252512545069, 1.4118417124398, 1.3984319141236,
    1.3850170377251, 1.3715922024197, 1.3581524543224, 1.3446927517457, 1.3312079496577,
    1.3176927832013, 1.3041418501204, 1.2905495919179, 1.2769102735517, 1.2632179614460,
    1.2494664995643, 1.2356494832545, 1.2217602305310, 1.2077917504068, 1.1937367078238,
    1.1795873846545, 1.1653356361550, 1.1509728421390, 1.1364898520031, 1.1218769225723,
    1.1071236475235, 1.0922188768966, 1.0771506248819, 1.0619059636836, 1.0464709007526,
    1.0308302360565, 1.0149673952393, 0.9988642334806, 0.9825008035028, 0.9658550793881,
    0.9489026254979, 0.9316161966014, 0.9139652510088, 0.8959153525662, 0.8774274290977,
    0.8584568431781, 0.8389522142812, 0.8188539066833, 0.7980920606263, 0.7765839878762,
    0.7542306644345, 0.7309119106219, 0.7064796113136, 0.6807479186459, 0.6534786387150,
    0.6243585973091, 0.5929629424420, 0.5586921783755, 0.5206560387252, 0.4774378372538,
    0.4265479863033, 0.3628714310284, 0.2723208647047, 0.0000000000000};

static double normal_tail(ho_rng *rng)
{
    const double edge = ho_ziggurat[1];
    for (;;) {
        const double excess = -log(1 - ho_uniform(rng)) / edge;
        if (-2 * log(1 - ho_uniform(rng)) >= excess * excess) return edge + excess;
    }
}

static double bell(double x) { return exp(-x * x / 2); }

double ho_normal_at_edge(ho_rng *rng, size_t layer, double x)
{
    if (layer == 0) return copysign(normal_tail(rng), x);
    const double bottom = bell(ho_ziggurat[layer]), top = bell(ho_ziggurat[layer + 1]);
    return bottom + ho_uniform(rng) * (top - bottom) < bell(x) ? x : ho_normal(rng);
}

void ho_fill_normals(ho_rng *rng, double *out, size_t n)
{
    ho_rng local = *rng;
    for (size_t i = 0; i < n; i++) out[i] = ho_normal(&local);
    *rng = local;
}

void ho_permutation(ho_rng *rng, size_t *order, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        const size_t j = ho_below(rng, i + 1);
        order[i] = i;
        order[i] = order[j];
        order[j] = i;
    }
}

ho_levy_law ho_levy_law_of(double beta)
{
    const double above = tgamma(1 + beta) * sin(HO_PI * beta / 2);
    const double below = tgamma((1 + beta) / 2) * beta * pow(2, (beta - 1) / 2);
    return (ho_levy_law){pow(above / below, 1 / beta), -1 / beta};
}

/* For the usual beta of 1.5, where pow would take most of a flight's time. A third of the bits is a
 * guess within 4%, and two steps of fourth order make it exact to rounding. */
HO_INLINE double inverse_cube_root(double x)
{
    uint64_t bits;
    double root;
    memcpy(&bits, &x, sizeof bits);
    bits = (0x553ef0ffu - ((bits >> 32) * 0x55555556u >> 32)) << 32;
    memcpy(&root, &bits, sizeof root);
    for (int i = 0; i < 2; i++) {
        const double error = 1 - (x * root) * (root * root);
        root += root * error * (1.0 / 3 + error * (2.0 / 9 + error * (14.0 / 81)));
    }
    return root;
}

void ho_fill_levy(ho_rng *rng, const ho_levy_law *law, double *out, size_t n)
{
    enum { BLOCK = 64 }; /* drawing and arithmetic go in separate loops, so that neither waits */
    const double sigma = law->sigma, exponent = law->exponent;
    double normals[2 * BLOCK];
    for (size_t first = 0; first < n; first += BLOCK) {
        const size_t count = ho_min(BLOCK, n - first);
        ho_fill_normals(rng, normals, 2 * count);
        for (size_t i = 0; i < count; i++) {
            const double divisor = fabs(normals[2 * i + 1]) + 1e-30;
            const double power = exponent == -1 / 1.5 ? inverse_cube_root(divisor * divisor)
                                                      : pow(divisor, exponent);
            out[first + i] = sigma * normals[2 * i] * power;
        }
    }
}
