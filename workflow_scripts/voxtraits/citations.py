"""The studies that several parts of voxtraits rest on, as the report's references show them."""

FAYET_2017 = (
    "Fayet, C., Delhay, A., Lolive, D. and Marteau, P.-F. (2017). Unsupervised classification of "
    "speaker profiles as a point anomaly detection task."
)
LAMPE_2023 = (
    "Lampe, E. (2023). An exploration of automatic personality classification using different "
    "speech styles. Master's thesis, Delft University of Technology."
)
MOHAMMADI_2012 = (
    "Mohammadi, G. and Vinciarelli, A. (2012). Automatic personality perception: prediction of "
    "trait attribution based on prosodic features. IEEE Transactions on Affective Computing 3(3), "
    "273\N{EN DASH}284."
)
ZAFERANI_2021 = (
    "Zaferani, E. J., Teshnehlab, M. and Vali, M. (2021). Automatic personality traits perception "
    "using asymmetric auto-encoder. IEEE Access, doi:10.1109/ACCESS.2021.3076820."
)
HOLM_1979 = (
    "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian "
    "Journal of Statistics 6(2), 65\N{EN DASH}70."
)
PEDREGOSA_2011 = (
    "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine "
    "Learning Research 12, 2825\N{EN DASH}2830."
)
SAINBURG_2020 = (
    "Sainburg, T., Thielk, M. and Gentner, T. Q. (2020). Finding, visualizing, and quantifying "
    "latent structure across diverse animal vocal repertoires. PLoS Computational Biology 16(10), "
    "e1008228."
)
PLAQUET_2023 = (
    "Plaquet, A. and Bredin, H. (2023). Powerset multi-class cross entropy loss for neural speaker "
    "diarization. Interspeech 2023."
)
BREIMAN_1996 = "Breiman, L. (1996). Stacked regressions. Machine Learning 24, 49\N{EN DASH}64."
RADFORD_2022 = (
    "Radford, A. et al. (2022). Robust speech recognition via large-scale weak supervision. "
    "arXiv:2212.04356."
)
