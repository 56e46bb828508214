<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

use Magento\Framework\Api\SearchCriteriaInterface;
use Storehand\Companion\Api\Data\Email\Template;
use Storehand\Companion\Api\Data\Email\TemplateList;

/**
 * Transactional e-mail templates: the store's own records, and the built-in ones that they are made from.
 *
 * @api
 */
interface EmailTemplatesInterface
{
    /**
     * Records, without their content.
     *
     * @param \Magento\Framework\Api\SearchCriteriaInterface $searchCriteria
     * @return \Storehand\Companion\Api\Data\Email\TemplateList
     */
    public function getList(SearchCriteriaInterface $searchCriteria): TemplateList;

    /**
     * One record.
     *
     * @param int $id
     * @return \Storehand\Companion\Api\Data\Email\Template
     */
    public function get(int $id): Template;

    /**
     * Every built-in template, without its subject and content.
     *
     * @return \Storehand\Companion\Api\Data\Email\TemplateList
     */
    public function getBuiltInList(): TemplateList;

    /**
     * A built-in template as the theme of a store view has it: by default, of the default view.
     *
     * @param string $code
     * @param int|null $storeId
     * @return \Storehand\Companion\Api\Data\Email\Template
     */
    public function getBuiltIn(string $code, ?int $storeId = null): Template;

    /**
     * Refuses what `save` would.
     *
     * @param string $name
     * @param string $subject
     * @param string $content
     * @param string $styles
     * @param int|null $id
     * @param string|null $builtInCode
     * @return bool
     */
    public function check(
        string $name,
        string $subject,
        string $content,
        string $styles,
        ?int $id = null,
        ?string $builtInCode = null,
    ): bool;

    /**
     * Saves the record with this id, or makes one from a built-in template. Returns its id.
     *
     * @param string $name
     * @param string $subject
     * @param string $content
     * @param string $styles
     * @param int|null $id
     * @param string|null $builtInCode
     * @return int
     */
    public function save(
        string $name,
        string $subject,
        string $content,
        string $styles,
        ?int $id = null,
        ?string $builtInCode = null,
    ): int;

    /**
     * Deletes a record that no setting chooses.
     *
     * @param int $id
     * @return bool
     */
    public function delete(int $id): bool;
}
