<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Urls;

/**
 * Where a shopper who asks for a path ends up.
 */
class Trace
{
    public function __construct(
        private readonly array $rewrites,
        private readonly string $ending,
        private readonly bool $live,
    ) {
    }

    /**
     * In the order in which they apply. All but the last are redirects.
     *
     * @return \Storehand\Companion\Api\Data\Urls\Rewrite[]
     */
    public function getRewrites(): array
    {
        return $this->rewrites;
    }

    /**
     * A rewrite's entity type, or home, route, file, reserved, external, loop or nothing.
     *
     * @return string
     */
    public function getEnding(): string
    {
        return $this->ending;
    }

    /**
     * False for a page that is disabled or hidden, a loop, and nothing.
     *
     * @return bool
     */
    public function getLive(): bool
    {
        return $this->live;
    }
}
