<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * The values that store views have of their own for a category.
 *
 * @api
 */
interface CategoryOverridesInterface
{
    /**
     * Each view that overrides anything, be it with the default's own value.
     *
     * @param int $categoryId
     * @return \Storehand\Companion\Api\Data\Products\ViewOverrides[]
     */
    public function getList(int $categoryId): array;

    /**
     * Tick "Use Default Value" in the request's view, where PUT /V1/categories ignores a null.
     *
     * @param int $categoryId
     * @param string[] $attributeCodes Any of name, is_active and include_in_menu.
     * @return bool
     */
    public function useDefault(int $categoryId, array $attributeCodes): bool;
}
