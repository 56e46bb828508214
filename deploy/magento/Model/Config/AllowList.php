<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Framework\App\State;

/**
 * The paths that the store's operator has opened for writing.
 */
class AllowList
{
    public const PATH = 'storehand/configuration/writable_paths';

    // The admin panel closes these in production mode, where they need a new deployment of static files.
    private const NOT_IN_PRODUCTION = ['dev/*', 'general/locale/code'];

    public function __construct(
        private readonly Values $values,
        private readonly Scopes $scopes,
        private readonly State $state,
    ) {
    }

    public function whyClosed(string $path): ?string
    {
        if ($this->state->getMode() === State::MODE_PRODUCTION && self::covers(self::NOT_IN_PRODUCTION, $path)) {
            return 'Magento closes it in production mode';
        }
        $listed = $this->values->current(self::PATH, $this->scopes->get())->getValue();
        return self::covers(preg_split('/[\s,]+/', $listed, -1, PREG_SPLIT_NO_EMPTY), $path)
            ? null
            : 'it is not among the writable paths, which an administrator lists under '
                . 'Stores > Configuration > Services > Storehand';
    }

    /** @param string[] $patterns */
    private static function covers(array $patterns, string $path): bool
    {
        return (bool) array_filter($patterns, fn (string $pattern) => fnmatch($pattern, $path));
    }
}
